//! The options that every job shares, before they are settled against its defaults or a stored climb.

use crate::{Error, Method, Settings};

/// δ unless it is chosen.
pub const DEFAULT_DELTA: f64 = 0.05;

/// What a user chose for one run of learning.
///
/// ```
/// use palo_core::Choices;
///
/// let first = Choices { delta: Some(0.01), ..Choices::default() }.settings(0.1)?;
/// assert_eq!(Choices::default().going_on_from(first)?, first);
/// assert!(Choices { delta: Some(0.05), ..Choices::default() }.going_on_from(first).is_err());
/// # Ok::<(), palo_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Choices {
    /// ε, if not the state's or the job's own.
    pub epsilon: Option<f64>,
    /// δ, if not the state's or [`DEFAULT_DELTA`].
    pub delta: Option<f64>,
    /// The tests, if not the state's or the default ones.
    pub method: Option<Method>,
    /// The seed that shuffles a sample.
    pub seed: u64,
    /// Whether to take problems in the order given, and stop once all is proven.
    pub stream: bool,
    /// Whether a file that the state does not know has only new problems.
    pub all_new: bool,
}

impl Choices {
    /// The settings of a new climb.
    pub fn settings(&self, default_epsilon: f64) -> Result<Settings, Error> {
        let settings = Settings::new(self.epsilon.unwrap_or(default_epsilon), self.delta.unwrap_or(DEFAULT_DELTA))?;
        Ok(settings.with_method(self.method.unwrap_or_default()))
    }

    /// The settings with which a stored climb goes on. Its ε may change, but not its δ or its method.
    pub fn going_on_from(&self, stored: Settings) -> Result<Settings, Error> {
        let (delta, method) = (stored.delta().get(), stored.method());
        unchanged("delta", delta, self.delta)?;
        unchanged("method", method, self.method)?;
        Ok(Settings::new(self.epsilon.unwrap_or(stored.epsilon()), delta)?.with_method(method))
    }
}

fn unchanged<T: PartialEq + ToString>(option: &'static str, then: T, now: Option<T>) -> Result<(), Error> {
    let changed = |now: T| Error::Changed { option, then: then.to_string(), now: now.to_string() };
    now.filter(|now| *now != then).map(changed).map_or(Ok(()), Err)
}
