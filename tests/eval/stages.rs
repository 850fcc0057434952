//! `--emit=html`: what the page says must be what the compiler does.

use object::{Object, ObjectSection, ObjectSymbol};

use crate::programs;

/// The text of each cell of each row of the machine code's table, after the heading's.
fn rows(page: &str) -> Vec<Vec<(String, Option<String>)>> {
    let table =
        page.split_once("<table class=\"machine\">").unwrap().1.split_once("</table>").unwrap().0;
    let cell = |html: &str| {
        let (attributes, inner) = html.split_once('>').unwrap();
        let text: String = inner
            .split('<')
            .enumerate()
            .map(|(at, part)| if at == 0 { part } else { part.split_once('>').unwrap().1 })
            .collect();
        let value = attributes
            .split_once("data-value=\"")
            .map(|it| format!("v{}", it.1.split('"').next().unwrap()));
        (text.trim().to_owned(), value)
    };
    table
        .replace("<th", "<td")
        .split("<tr")
        .skip(1)
        .map(|row| row.split("<td").skip(1).map(cell).collect())
        .collect()
}

#[test]
fn the_bytes_are_the_objects_and_each_input_is_where_its_live_range_says() {
    let sandbox = programs();
    for (function, order) in [
        ("crowded", "default"),
        ("crowded", "rcx,rax,rbx,rdx"),
        ("interpret", "reversed"),
        ("switches", "rex-first"),
    ] {
        let flags = ["-O2", "--alloc-order", order, "control.c"];
        let page = sandbox
            .tdcc(&[&flags[..], &["--emit=html", "--function", function]].concat())
            .success();
        let rows = rows(&page);

        sandbox.tdcc(&[&flags[..], &["-c"]].concat()).success();
        let bytes = sandbox.read("control.o");
        let file = object::File::parse(&*bytes).unwrap();
        let symbol = file.symbol_by_name(function).unwrap();
        let code = file
            .section_by_name(".text")
            .unwrap()
            .data_range(symbol.address(), symbol.size())
            .unwrap()
            .unwrap();
        let shown: Vec<u8> = rows[1..]
            .iter()
            .flat_map(|row| row[4].0.split_whitespace())
            .map(|it| u8::from_str_radix(it, 16).unwrap())
            .collect();
        assert_eq!(shown.len(), code.len());
        assert!(shown.iter().zip(code).all(|(shown, real)| shown == real || *shown == 0));

        let mut checked = 0;
        for pair in rows[1..].windows(2).filter(|pair| pair[1][1].0.contains(".td:")) {
            let sources = |column: usize| {
                pair[1][column].0.rsplit('=').next().unwrap().split([' ', ',', '[', ']', '*'])
            };
            for (value, register) in sources(0).zip(sources(2)).filter(|it| it.0.starts_with('v')) {
                let column = rows[0].iter().position(|it| it.0 == register).unwrap();
                let (value, held) =
                    (value.split(':').next().unwrap(), pair[0][column].1.as_deref());
                // After a copy, one register may hold two values, of which the page names one.
                assert!(held.is_some(), "{value} is not in {register} before {:?}", pair[1][0]);
                checked += usize::from(held == Some(value));
            }
        }
        assert!(checked >= 3, "{function}");
        assert_eq!(
            page.contains("<tr class=\"spill\""),
            function == "crowded" && (order != "default" || page.contains("class=\"slot\""))
        );
    }
}

#[test]
fn it_names_the_pattern_and_keeps_the_source_as_text() {
    let sandbox = programs();
    sandbox.write("<i>.c", "\u{feff}unsigned f(unsigned a, unsigned *b) {\r\n\treturn (a << 7 | a >> 25) ^ a >> 3 ^ *b; /* </table><script> é */\r\n}");
    let page = sandbox.tdcc(&["--emit=html", "-O2", "--isa", "distance.td", "<i>.c"]).success();
    for part in [
        "(int_x86_sigma i32) <span class=\"faint\">distance.td:2<",
        "(load addr)",
        "Arithmetic.td:",
        "&lt;/table&gt;&lt;script&gt; é */\n",
    ] {
        assert!(page.contains(part), "{part} is not in {page}");
    }
    assert!(!page.contains("<i>.c") && !page.contains("http") && !page.contains('\u{feff}'));
    assert!(
        sandbox
            .tdcc(&["--emit=html", "--function", "g", "<i>.c"])
            .failure()
            .contains("no such function")
    );
}
