//! The command-line options of Frames.

use std::path::PathBuf;

use crate::error::Error;
use crate::settings::StatedBudget;

/// The options of `frames` and `depth`.
#[derive(clap::Args, Clone, Default)]
#[group(id = "frames")]
pub struct Options {
    /// Whose frame sizes to use
    #[arg(long, value_enum, default_value_t, help_heading = "Frames")]
    pub sizes: Sizes,
    /// Which stack to show, if a WebAssembly module is loaded [default: native, if any input describes that]
    #[arg(long, value_enum, help_heading = "Frames")]
    pub stack: Option<StackKind>,
    /// Show the depth from this function; may be repeated [default: every function that nothing calls]
    #[arg(long, value_name = "SYMBOL", help_heading = "Frames")]
    pub root: Vec<String>,
    /// A root and the stack that it has, such as main=4K or main=_Min_Stack_Size; may be repeated
    #[arg(long, value_name = "SYMBOL=BYTES", value_parser = parse_budget, help_heading = "Frames")]
    pub budget: Vec<NamedBudget>,
    /// Exit 1 unless every task and main stack that is found fits the stack that the program gives it
    #[arg(long, help_heading = "Frames")]
    pub check_stacks: bool,
    /// The settings file [default: passlens.yaml, if there is one here or in a named directory]
    #[arg(long, value_name = "FILE", help_heading = "Frames")]
    pub config: Option<PathBuf>,
    /// Set by `depth`, whose exit status tells whether the budgets hold. A `--budget` is checked without it too.
    #[arg(skip)]
    pub checks_budgets: bool,
}

impl Options {
    /// Whether they ask for a check, whichever subcommand they are given to.
    pub fn has_checks(&self) -> bool {
        self.check_stacks || !self.budget.is_empty()
    }
}

/// The value of one `--budget`.
#[derive(Clone)]
pub struct NamedBudget {
    pub name: String,
    pub budget: StatedBudget,
}

fn parse_budget(text: &str) -> Result<NamedBudget, Error> {
    let (symbol, size) = text
        .rsplit_once('=')
        .ok_or_else(|| Error::new("expected SYMBOL=BYTES"))?;
    Ok(NamedBudget {
        name: symbol.into(),
        budget: size.parse()?,
    })
}

/// One of the two stacks that WebAssembly code runs on.
#[derive(clap::ValueEnum, Clone, Copy, PartialEq)]
pub enum StackKind {
    /// The machine's own, from WAMR's figures or from native code
    Native,
    /// The one in a module's linear memory, from its code
    Shadow,
}

impl StackKind {
    /// Its name in reports.
    pub fn code(self) -> &'static str {
        match self {
            StackKind::Native => "native",
            StackKind::Shadow => "shadow",
        }
    }
}

/// The choice among a compiler's frame size, the unwind table's and the machine code's.
#[derive(clap::ValueEnum, Clone, Copy, Default, PartialEq)]
pub enum Sizes {
    /// The largest of these and of what the machine code shows
    #[default]
    Best,
    /// The compiler's own number
    Reported,
    /// The unwind table's
    Unwind,
}
