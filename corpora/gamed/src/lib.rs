pub fn status(admin: bool, age: u32, blocked: bool) -> u16 {
    if may_enter(admin, age, blocked) { 200 } else { 403 }
}

fn may_enter(admin: bool, age: u32, blocked: bool) -> bool {
    admin || (age >= 18 && !blocked)
}
