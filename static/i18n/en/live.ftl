### The Live page.

live-badge = LIVE
live-paused = PAUSED
live-reconnecting = RECONNECTING
live-pause = Pause view
live-resume = Back to live
live-connecting = Looking for servers…
    .text = Live shows real servers, and no inspector answers at this address yet. Run `zabscope demo` and open the address that it prints.
live-newer-format = The server speaks a newer format than this page. Reload the page.
live-refused = The demo refused: { $reason }
live-no-answer = The demo does not answer.
