//! From a user's GLSL to a whole compute shader, keeping their line numbers.

mod uniform;

use std::fmt::Write;
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};
pub use uniform::{Scalar, Uniform};

use crate::noise::noise_glsl;

const TEMPLATE: &str = include_str!("../../../../../../../shaders/user_ground.glsl");
const MOST_FILES: usize = 256;

macro_rules! pattern {
    ($source:literal) => {{
        static PATTERN: LazyLock<Regex> = LazyLock::new(|| Regex::new($source).expect("the pattern is valid"));
        &*PATTERN
    }};
}
use pattern;

#[derive(Clone)]
pub struct File {
    pub path: String,
    pub code: String,
}

/// Finds the file that the one at a path includes by a name.
pub type Includer<'a> = dyn Fn(&str, &str) -> Option<File> + 'a;

#[derive(Default)]
pub struct Program {
    pub source: String,
    pub uniforms: Vec<Uniform>,
    pub has_color: bool,
    pub has_normal: bool,
    /// GLSL numbers them from 1.
    paths: Vec<String>,
}

impl Program {
    /// An error names the file and the line.
    pub fn new(file: &File, include: &Includer) -> Result<Program, String> {
        let mut program = Program::default();
        let mut user = program.expand(file, include)?;
        let defined: Vec<&str> = pattern!(r"\b(?:float|vec[234]|int|void)\s+terrain_(\w+)\s*\(")
            .captures_iter(&user)
            .map(|found| found.extract::<1>().1[0])
            .collect();
        if !defined.contains(&"height") {
            return Err(format!("{} has no `float terrain_height(vec3 dir)`", file.path));
        }
        (program.has_color, program.has_normal) = (defined.contains(&"color"), defined.contains(&"normal"));
        user += "\n#line 1 0\n";
        user += if program.has_color { "#define CELESTIAL_HAS_COLOR\n" } else { "" };
        user += if program.has_normal { "#define CELESTIAL_HAS_NORMAL\n" } else { "" };

        let mut loads = String::new();
        for (index, uniform) in program.uniforms.iter().enumerate() {
            let words = format!("celestial_read(celestial_job.uniforms + {}u)", 4 * index);
            writeln!(loads, "{} = {};", uniform.name, uniform.unpacked(&words)).expect("a string grows");
        }
        // The user's text goes in last, so that nothing in it is taken for a mark.
        let (head, tail) = TEMPLATE.split_once("@user").expect("the template has the mark");
        program.source = head.replace("@noise", &noise_glsl()) + &user + &tail.replace("@uniforms", &loads);
        Ok(program)
    }

    /// A file with its includes in place, and its uniforms as plain globals. A file is included only once.
    fn expand(&mut self, file: &File, include: &Includer) -> Result<String, String> {
        self.paths.push(file.path.clone());
        let number = self.paths.len();
        let lines_of = |text: &str| "\n".repeat(text.matches('\n').count());
        let code = file.code.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let code = pattern!(r#"(?s)("[^"\n]*")|/\*.*?\*/|//[^\n]*"#).replace_all(&code, |found: &Captures| {
            found.get(1).map_or_else(|| lines_of(&found[0]) + " ", |text| text.as_str().to_owned())
        });
        let statement = pattern!(
            r#"#[ \t]*include[ \t]*"([^"\n]*)"|\buniform\b([^;]*);|\b(?:shader_type|group_uniforms)\b[^;]*;|#[ \t]*version[^\n]*|#\[compute\]"#
        );
        let (mut expanded, mut done, mut line) = (format!("#line 1 {number}\n"), 0, 1);
        for found in statement.captures_iter(&code) {
            let whole = found.get(0).expect("a match has a whole");
            let before = &code[done..whole.start()];
            expanded += before;
            line += before.matches('\n').count();
            let at_fault = |fault: String| format!("{}, line {line}: {fault}", file.path);
            if let Some(name) = found.get(1).map(|name| name.as_str()) {
                let inner = include(&file.path, name).ok_or_else(|| at_fault(format!("cannot include \"{name}\"")))?;
                if self.paths.len() == MOST_FILES {
                    return Err(at_fault(format!("more than {MOST_FILES} files are included")));
                } else if !self.paths.contains(&inner.path) {
                    expanded += &format!("\n{}\n#line {line} {number}\n", self.expand(&inner, include)?);
                }
            } else if let Some(declaration) = found.get(2) {
                let uniform = Uniform::parse(declaration.as_str()).map_err(at_fault)?;
                expanded += &format!("{} {};", uniform.kind, uniform.name);
                self.uniforms.push(uniform);
            }
            expanded += &lines_of(whole.as_str());
            line += whole.as_str().matches('\n').count();
            done = whole.end();
        }
        Ok(expanded + &code[done..])
    }

    /// The first error in the compiler's log, with the user's own file and line.
    pub fn explain(&self, log: &str) -> String {
        let Some(found) = pattern!(r"ERROR: (\d+):(\d+): *([^\n]*)").captures(log) else {
            return format!("{}: {}", self.paths[0], log.trim());
        };
        let path = found[1].parse::<usize>().ok().and_then(|number| self.paths.get(number.checked_sub(1)?));
        let message = found[3].trim().trim_start_matches("'' :").trim();
        match path {
            Some(path) => format!("{path}, line {}: {message}", &found[2]),
            None => format!("{}, at its end or in how its functions are declared: {message}", self.paths[0]),
        }
    }
}
