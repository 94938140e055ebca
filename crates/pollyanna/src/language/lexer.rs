//! Cutting a theory's text into statements, and those into tokens.

/// Bounds the depth of a term, and with it every recursion over one.
const MOST_TOKENS: usize = 400;

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    /// Empty at the end of a statement.
    pub text: &'a str,
    pub line: u64,
    pub column: u64,
}

/// What is wrong, and where.
#[derive(Debug)]
pub(super) struct Fault {
    pub line: u64,
    pub column: Option<u64>,
    pub cause: String,
}

impl Fault {
    pub fn on(line: u64, cause: impl ToString) -> Self {
        Self { line, column: None, cause: cause.to_string() }
    }

    pub fn in_file(self, file: &str) -> palo_files::Error {
        palo_files::Error { column: self.column, ..palo_files::Error::new(file, self.cause).at(self.line) }
    }
}

impl Token<'_> {
    pub fn fault(self, cause: impl ToString) -> Fault {
        Fault { column: Some(self.column), ..Fault::on(self.line, cause) }
    }

    pub fn is_name(self) -> bool {
        self.text.starts_with(|first: char| first.is_alphabetic() || first == '_')
    }
}

/// A line that is not indented, with the indented ones after it.
pub(super) struct Statement<'a> {
    pub tokens: Vec<Token<'a>>,
    /// Its first line, without any comment.
    pub opening: &'a str,
    /// The `##` comment above it.
    pub gloss: &'a str,
}

pub(super) fn statements(text: &str) -> Result<Vec<Statement<'_>>, Fault> {
    let (mut statements, mut gloss) = (Vec::<Statement>::new(), "");
    for (line, text) in palo_files::numbered_lines(text) {
        if let Some(words) = text.trim().strip_prefix("##") {
            gloss = words.trim();
        }
        let code = text.split('#').next().unwrap_or_default().trim_end();
        if code.is_empty() {
            continue;
        }
        if !code.starts_with(char::is_whitespace) || statements.is_empty() {
            statements.push(Statement { tokens: Vec::new(), opening: code.trim(), gloss: std::mem::take(&mut gloss) });
        }
        let statement = statements.last_mut().expect("one was begun");
        statement.tokens.extend(tokens(code, line).take(MOST_TOKENS + 1));
        if statement.tokens.len() > MOST_TOKENS {
            return Err(Fault::on(line, format_args!("a definition may have {MOST_TOKENS} tokens; split this one")));
        }
    }
    Ok(statements)
}

pub(super) fn tokens(code: &str, line: u64) -> impl Iterator<Item = Token<'_>> {
    let mut rest = code;
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let first = rest.chars().next()?;
        let run = |continues: fn(char) -> bool| rest.find(|next| !continues(next)).unwrap_or(rest.len());
        let len = match first {
            '0'..='9' => run(|next| next.is_ascii_digit() || next == '.'),
            '<' | '>' | '!' if rest[1..].starts_with('=') => 2,
            _ if first.is_alphabetic() || first == '_' => run(|next| next.is_alphanumeric() || "_'".contains(next)),
            _ => first.len_utf8(),
        };
        let column = code[..code.len() - rest.len()].chars().count() as u64 + 1;
        let text;
        (text, rest) = rest.split_at(len);
        Some(Token { text, line, column })
    })
}
