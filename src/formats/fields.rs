//! What the readers share: numbers and names as other tools write them.

/// Why a text can't be read, for a message that begins with the file's name.
pub(super) type Flaw = String;

/// Control characters in a name could steer the terminal that shows it.
pub(super) fn without_controls(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// `what` names the field in a flaw.
pub(super) fn whole_number(what: &str, text: Option<&str>) -> Result<u32, Flaw> {
    let text = text.ok_or_else(|| format!("{what} is missing"))?;
    text.trim()
        .parse()
        .map_err(|_| format!("{what} is `{text}`; expected a whole number"))
}

/// Counts overflow and go negative in real files, and some tools write them as floats.
pub(super) fn is_hit(count: Option<&str>) -> Result<bool, Flaw> {
    let count = count.ok_or("a count of hits is missing")?.trim();
    if count == "-" {
        return Ok(false);
    }
    match count.parse::<f64>() {
        Ok(number) if number.is_finite() => Ok(number != 0.0),
        _ => Err(format!("a count of hits is `{count}`; expected a number")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_number_but_zero_is_a_hit() {
        for count in ["1", "-7", "2.5e9"] {
            assert_eq!(is_hit(Some(count)), Ok(true), "{count}");
        }
        for count in ["0", "0.0", " - "] {
            assert_eq!(is_hit(Some(count)), Ok(false), "{count}");
        }
        assert!(is_hit(Some("NaN")).is_err());
        assert!(is_hit(None).is_err());
    }
}
