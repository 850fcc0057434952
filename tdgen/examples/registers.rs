//! Turns records into Rust, as a build script would: `cargo run -p tdgen --example registers`.

const SOURCE: &str = r#"
def add; def sequence;
class Register<int number> { int Number = number; }
class RegisterClass<dag members> { dag MemberList = members; }

foreach n = 0...7 in def R#n : Register<n>;
def Temporaries : RegisterClass<(add (sequence "R%u", 4, 7), R1)>;
"#;

fn main() -> tdgen::Result<()> {
    // A build script would use `.file("registers.td")`, and watch `records.included_files()`.
    let records = tdgen::Loader::new().text("registers.td", SOURCE).load()?;
    for class in records.derived_from("RegisterClass") {
        let mut numbers = Vec::new();
        for register in class.set("MemberList")? {
            match register.int("Number")? {
                number @ 0..=255 => numbers.push(number),
                _ => {
                    return Err(
                        register.field_error("Number", "a register's number must fit in a byte")
                    );
                }
            }
        }
        println!("pub const {}: &[u8] = &{numbers:?};", class.name().to_uppercase());
    }
    Ok(())
}
