#[test]
fn only_test() {
    assert_eq!(door::status(true, 30, false), 200);
    assert_eq!(door::status(false, 10, false), 403);
}
