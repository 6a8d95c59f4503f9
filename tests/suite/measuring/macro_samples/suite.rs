use sample::calls::*;
use sample::rules::*;

fn message(run: fn()) -> &'static str {
    *std::panic::catch_unwind(run).unwrap_err().downcast().unwrap()
}

#[test]
fn calls() {
    assert_eq!((on_unix(1), statics(), is_big(1), IS_WIDE), (1, 7, false, true));
    assert_eq!(chosen(Some(4), None), 4);
    let mut list = Vec::new();
    passed_through(1, &mut list);
    assert_eq!(list, [2]);

    assert!(!rejected(1, 2));
    asserted(2, "");
    assert_eq!(message(|| asserted(1, "")), r#"assertion failed: a > 1 && b != "\n""#);
    assert_eq!(
        message(|| asserted(5, "")),
        "assertion failed: matches!(a, 2 | 3) || [a].iter().all(|&a_name_that_fills_the_line_| a == 123)"
    );
    assert_eq!(
        shown(true, true),
        r#"if a && b { c(); } ("a && b", true) ("a || b", true) 0 0 3 a != b"#
    );
}

#[test]
fn rules() {
    const SIGN: i32 = sample::sign!(0);
    assert_eq!((SIGN, sample::sign!(3), sample::sign!(-1)), (0, 1, -1));
    assert_eq!((CLAMPED, clamped(9, 2)), (6, (5, 2)));
    assert_eq!((half_of_byte(4), Number.add(1, 2)), (Some(2), 3));
    assert_eq!(repetitions(true, false), [0, 1, 1, 0]);
    assert_eq!(places(None), (5, true, false));
    assert_eq!(order_of_drops(), [7, 0]);
    assert_eq!(promoted(), [3, 4]);
}
