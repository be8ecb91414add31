/// Faster than the system's allocator, above all musl's, which the Linux package would use.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    zabscope::cli::main()
}
