//! Which files hold a server's state, and the order in which they change.
