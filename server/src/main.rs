fn main() -> std::process::ExitCode {
    zabscope::cli::main()
}
