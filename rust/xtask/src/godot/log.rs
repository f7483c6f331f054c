//! Reading Godot's output, since it exits with status 0 after most errors.

const ERROR_PREFIXES: [&str; 4] = ["ERROR:", "WARNING:", "SCRIPT ERROR:", "SHADER ERROR:"];
const FATAL_MARKS: [&str; 5] = ["panicked at", "[panic ", "handle_crash:", "Leaked instance", "were leaked"];

/// With a separate render thread, Godot 4.6 fails to close its device, and so leaks two objects of its own.
const UNCLOSED_DEVICE: &str = "This function (finalize) can only be called from the render thread";
const OBJECT_LEAK: &str = "ObjectDB instances leaked at exit";
/// Debian's release template fails to disconnect a container from its children. Our callables have names.
const NAMELESS_DISCONNECT: &str = "_changed', callable: ''.";
/// Under validation, Godot's own copy of the depth buffer, for any material that reads it.
const DEPTH_COPY: &str = "format (VK_FORMAT_R32_SFLOAT). Any loads or stores";
/// How the lines of a validation layer's message begin, which are not indented.
const VALIDATION_LINES: [&str; 2] = ["vkCmd", "(Warning - This VUID"];
/// What an empty project prints too.
const ENGINE_NOISE: [&str; 5] = [
    "Could not set V-Sync mode",
    "The separate rendering thread feature is experimental",
    UNCLOSED_DEVICE,
    NAMELESS_DISCONNECT,
    DEPTH_COPY,
];

pub fn is_script_error(line: &str) -> bool {
    line.starts_with("SCRIPT ERROR:")
}

/// A panic, crash or leak, which no test may expect.
pub fn is_fatal(line: &str) -> bool {
    FATAL_MARKS.iter().any(|mark| line.contains(mark))
}

/// Each error, warning, panic, crash and leak, with the indented lines that say where it came from.
pub fn problems(lines: &[String]) -> Vec<String> {
    let entries = lines.chunk_by(|_, next| {
        next.starts_with([' ', '\t']) || VALIDATION_LINES.iter().any(|start| next.starts_with(start))
    });
    let is_problem = |line: &str| is_fatal(line) || ERROR_PREFIXES.iter().any(|prefix| line.starts_with(prefix));
    let engine_leaks = lines.iter().any(|line| line.contains(UNCLOSED_DEVICE));
    entries
        .filter(|entry| entry.iter().any(|line| is_problem(line)))
        .map(|entry| entry.join("\n"))
        .filter(|problem| !ENGINE_NOISE.iter().any(|noise| problem.contains(noise)))
        .filter(|problem| !(engine_leaks && problem.contains(OBJECT_LEAK)))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn problems_in(log: &str) -> Vec<String> {
        problems(&log.lines().map(str::to_owned).collect::<Vec<_>>())
    }

    #[test]
    fn an_error_keeps_its_location_and_no_more() {
        assert_eq!(problems_in("hello\nERROR: bad\n   at: f (a.cpp:1)\nbye"), ["ERROR: bad\n   at: f (a.cpp:1)"]);
    }

    #[test]
    fn leaked_objects_are_excused_only_when_the_engine_leaks_too() {
        assert_eq!(problems_in(&format!("WARNING: {OBJECT_LEAK}")).len(), 1);
        assert_eq!(problems_in(&format!("ERROR: {UNCLOSED_DEVICE}\nWARNING: {OBJECT_LEAK}")).len(), 0);
    }

    #[test]
    fn leaks_panics_and_crashes_are_problems() {
        for line in [
            "WARNING: 1 RID of type \"StorageBuffer\" was leaked.",
            "thread '<unnamed>' panicked at src/lib.rs:1:1:",
            "handle_crash: Program crashed with signal 11",
        ] {
            assert_eq!(problems_in(line), [line]);
        }
    }
}
