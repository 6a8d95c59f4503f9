//! How the two sides of a comparison stand to each other.

use crate::rewrite::Resolution;

/// Of the left side to the right.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Relation {
    Below,
    JustBelow,
    Equal,
    JustAbove,
    Above,
    /// One side is not a number.
    Unordered,
}

impl Relation {
    /// In the order of the numbers that the runtimes' `order` and `difference` give.
    pub fn all(resolution: Resolution) -> &'static [Self] {
        match resolution {
            Resolution::Order => &[Self::Below, Self::Equal, Self::Above, Self::Unordered],
            Resolution::Difference => &[
                Self::Below,
                Self::JustBelow,
                Self::Equal,
                Self::JustAbove,
                Self::Above,
            ],
        }
    }

    /// Of the right side to the left.
    pub fn reversed(self) -> Self {
        match self {
            Self::Below => Self::Above,
            Self::JustBelow => Self::JustAbove,
            Self::JustAbove => Self::JustBelow,
            Self::Above => Self::Below,
            Self::Equal | Self::Unordered => self,
        }
    }

    /// Whether `left + shift` and `right` satisfy `operator`; `None` if that is no comparison.
    /// A shift of one is exact only under [`Resolution::Difference`], and a larger one never is.
    pub fn satisfies(self, operator: &str, shift: i8) -> Option<bool> {
        let difference = match self {
            Self::Below => -2,
            Self::JustBelow => -1,
            Self::Equal => 0,
            Self::JustAbove => 1,
            Self::Above => 2,
            Self::Unordered => return Self::Equal.satisfies(operator, 0).map(|_| operator == "!="),
        };
        let difference = difference + shift;
        match operator {
            "<" => Some(difference < 0),
            "<=" => Some(difference <= 0),
            "==" => Some(difference == 0),
            "!=" => Some(difference != 0),
            ">=" => Some(difference >= 0),
            ">" => Some(difference > 0),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_unordered_is_only_unequal() {
        let satisfied = ["<", "<=", "==", "!=", ">=", ">"]
            .map(|it| Relation::Unordered.satisfies(it, 0).unwrap());
        assert_eq!(satisfied, [false, false, false, true, false, false]);
    }

    #[test]
    fn a_shift_tells_the_neighbour_from_what_lies_further() {
        assert_eq!(Relation::JustAbove.satisfies("==", -1), Some(true));
        assert_eq!(Relation::Above.satisfies("==", -1), Some(false));
        assert_eq!(Relation::Above.satisfies("+", 0), None);
    }
}
