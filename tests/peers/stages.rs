//! The page of `--emit=html`, in Chromium.

use crate::support::{Sandbox, repo};

/// Points at a value in a spill, and reports what lit up and where the panes are.
const PROBE: &str = r#"<script>
const spilled = document.querySelector(".machine td.live:last-child") ?? document.querySelector("tr.spill td.live");
spilled.dispatchEvent(new MouseEvent("mouseover", { bubbles: true }));
const uses = document.querySelectorAll("span.lit").length, range = document.querySelectorAll("td.lit").length;
document.querySelector(".machine tr[data-line]:has(span.faint)").dispatchEvent(new MouseEvent("mouseover", { bubbles: true }));
const panes = [...document.querySelectorAll(".panes > div")];
const boxes = panes.map((it) => it.getBoundingClientRect());
document.title = JSON.stringify({
  value: uses > 0 && range > 1,
  line: panes.every((it) => it.querySelector("tr.lit")),
  beside: boxes.every((it, at) => it.width > 100 && (at == 0 || it.left >= boxes[at - 1].right)),
  fetched: performance.getEntriesByType("resource").length,
});
</script>"#;

#[test]
fn the_page_lights_up_lines_and_values_without_a_network() {
    let sandbox = Sandbox::new();
    let source = repo("tests/eval/programs/control.c").display().to_string();
    let flags =
        ["--emit=html", "-O2", "--function=crowded", "--alloc-order=rax,rcx,rbx,rdx", &source];
    sandbox.write("page.html", sandbox.tdcc(&flags).success() + PROBE);
    // Its own sandbox does not start for root, and the page is our own.
    let browser = "chromium --headless --no-sandbox --disable-gpu --disable-background-networking \
                   --host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir=profile --window-size=1900,1000 --dump-dom page.html";
    let page = sandbox.shell(browser).success();
    let title = page.split_once("<title>").unwrap().1.split_once('<').unwrap().0;
    assert_eq!(title, r#"{"value":true,"line":true,"beside":true,"fetched":0}"#);
}
