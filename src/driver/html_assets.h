// The style sheet and the script of `explain --html`. The page is whole without the script.
#pragma once

#include <string_view>

namespace hasten::driver {

// A status has a pattern and a shape as well as a colour: solid, half and hollow.
constexpr std::string_view kPageStyle = R"css(
:root {
  color-scheme: light dark;
  --page: light-dark(#fff, #14171c); --panel: light-dark(#f5f6f8, #1c2027); --rule: light-dark(#d9dde3, #323943);
  --text: light-dark(#1c2128, #dfe4ea); --dim: light-dark(#58616d, #9aa4b1); --link: light-dark(#0b5cc4, #7db4ff);
  --native: light-dark(#12734a, #54c995); --mixed: light-dark(#8a5a00, #e3b341); --python: light-dark(#6648b8, #b7a2f7);
  --slow: light-dark(#b92a1d, #ff9485); --heat-bar: light-dark(#ffcf9e, #70421a);
  --mono: ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace;
  --margin: 0px; --number: 3.4rem;
  scroll-padding-top: 7rem;
}
.profiled { --margin: 8.4rem }
.native { --tone: var(--native); --fill: var(--native); --dot: var(--native); --rail: solid; --on: 1px; --period: 1px }
.mixed {
  --tone: var(--mixed); --rail: dashed; --on: 5px; --period: 7px; --dot: linear-gradient(90deg, var(--mixed) 50%, transparent 50%);
  --fill: repeating-linear-gradient(135deg, var(--mixed) 0 3px, transparent 3px 6px);
}
.python { --tone: var(--python); --fill: transparent; --dot: transparent; --rail: dotted; --on: 1px; --period: 3px }
* { box-sizing: border-box; print-color-adjust: exact }
[hidden] { display: none !important }
body { margin: 0; background: var(--page); color: var(--text); font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
code, kbd { font: .9em var(--mono) }
a { color: var(--link); text-decoration: none }
p { margin: 0 }
small, .facts { color: var(--dim) }
h1 { margin: 1.5rem 0 0; font-size: 1.6rem }
h2 { margin: 2rem 0 .2rem; font-size: 1.1rem }
ul, ol { margin: 0; padding: 0; list-style: none }
summary, button { cursor: pointer }
:focus-visible { outline: 2px solid var(--link); outline-offset: -2px }

.bar {
  position: sticky; top: 0; z-index: 1; display: flex; gap: 1rem; align-items: center; justify-content: space-between;
  height: 3rem; padding: 0 1rem; background: var(--panel); border-bottom: 1px solid var(--rule); white-space: nowrap;
}
.bar > a { overflow: hidden; color: var(--text); text-overflow: ellipsis }
.bar > a span { margin-left: .4rem; color: var(--dim) }
.controls { display: flex; gap: .4rem }
button { height: 2rem; padding: 0 .6rem; background: var(--page); border: 1px solid var(--rule); border-radius: 6px; color: inherit; font: inherit; font-size: .85rem }
button[aria-pressed=true] { background: var(--text); color: var(--page) }
kbd { color: var(--dim) }
.page { display: grid; grid-template: "nav main" / 16rem minmax(0, 1fr); max-width: 88rem; margin: auto }
main { grid-area: main; padding: 0 1.5rem 4rem }
nav { grid-area: nav; position: sticky; top: 3rem; max-height: calc(100vh - 3rem); padding: .8rem .5rem 2rem 1rem; overflow: auto; font-size: .85rem }
nav a { display: flex; gap: .5rem; align-items: baseline; padding: .15rem .4rem; border-radius: 4px; color: inherit }
nav a:hover, .findings a:hover { background: var(--panel) }
nav .file { margin-top: .8rem; font-weight: 600 }
nav small { margin-left: auto; white-space: nowrap }

.dot, .badge::before { content: ""; display: inline-block; flex: none; width: .8em; height: .8em; background: var(--dot); border: 1.5px solid var(--tone); border-radius: 50%; forced-color-adjust: none }
.badge { color: var(--tone); font: 600 .85rem system-ui, sans-serif; white-space: nowrap }
.badge::before { margin-right: .35em; box-sizing: border-box; vertical-align: -.04em }
.split { display: flex; gap: 3px; height: .8rem; margin: 1rem 0 .7rem }
.split i { min-width: 5px; background: var(--fill); border: 1.5px solid var(--tone); border-radius: 3px }
.tiles { display: grid; grid-template-columns: repeat(3, 1fr); gap: 1rem }
.tiles b { font-size: 1.5rem }
.findings { margin: .5rem 0; border: 1px solid var(--rule); border-radius: 8px; overflow: hidden }
.findings li + li { border-top: 1px solid var(--rule) }
.findings a { display: grid; grid-template-columns: 1fr auto; gap: 0 1rem; padding: .5rem .8rem; color: inherit }
.where { color: var(--dim); font-size: .9rem }
.where b { margin-right: .3rem; color: var(--link); font-family: var(--mono) }
.cost { color: var(--dim); font-size: .85rem }
.cost b { color: var(--slow); font-weight: 600 }
.why { grid-column: 1 / -1 }
table { border-collapse: collapse; text-align: left }
th, td { padding: .2rem 1.2rem .2rem 0; vertical-align: baseline }
tr:first-child th { color: var(--dim); font: .8rem system-ui, sans-serif; white-space: nowrap }
tr + tr { border-top: 1px solid var(--rule) }
th[scope] { font: .85rem var(--mono) }
.times { width: 100%; margin-top: .5rem }
.times .figure { padding: .3rem .4rem; font-variant-numeric: tabular-nums; text-align: right; white-space: nowrap }
.times .heat { width: 22% }
.heat { background: linear-gradient(270deg, var(--heat-bar) var(--heat), transparent 0) center / 100% 75% no-repeat }

.module h2 { margin: 2.5rem 0 .5rem; font-family: var(--mono) }
.listing { padding-bottom: .4rem; border: 1px solid var(--rule); border-radius: 8px; overflow: clip }
.line { display: grid; grid-template-columns: var(--number) minmax(0, 1fr); font: 13px/21px var(--mono) }
.profiled .line { grid-template-columns: 3.9rem 4.5rem var(--number) minmax(0, 1fr) }
.line > a, .count, .time { padding-right: .5rem; color: var(--dim); font-size: 12px; line-height: 21px; text-align: right; white-space: nowrap; user-select: none }
.time { height: 21px; color: var(--text) }
.heading .count, .heading .time { color: var(--dim); font-family: system-ui, sans-serif }
.line > code, .notes { border-left: 4px var(--rail, solid) var(--tone, transparent); background: color-mix(in srgb, var(--tone, transparent) 7%, transparent) }
.line > code, .notes, .card + .card, .line + .card, .notes .card {
  border-image: repeating-linear-gradient(var(--tone) 0 var(--on), transparent 0 var(--period)) 0 0 0 4;
}
.line > code { --hang: calc(var(--indent, 0ch) + 2ch); padding: 0 .5rem 0 calc(.7rem + var(--hang)); font: inherit; text-indent: calc(-1 * var(--hang)); white-space: pre-wrap; tab-size: 4 }
.slow > code { background: color-mix(in srgb, var(--slow) 14%, transparent) }
.slow > a { color: var(--slow); font-weight: 700 }
.slow > a::before { content: "▲"; margin-right: .3em; font-size: .8em }
.line:target, .card:target, .slow:focus { outline: 2px solid var(--link); outline-offset: -2px }
mark { background: none; color: inherit; text-decoration: underline wavy var(--slow) 1px; text-decoration-skip-ink: none; text-underline-offset: 3px }
code [title]:hover { background: var(--rule); cursor: help }
.k { color: light-dark(#a3268f, #f08fd9); font-weight: 600 }
.s { color: light-dark(#0a5a78, #8fd3ee) }
.n { color: light-dark(#9a4500, #ffb574) }
.c { color: var(--dim); font-style: italic }
.d { color: var(--link); font-weight: 700 }
.notes { grid-column: -2; padding: .25rem .7rem .35rem; font: .87rem/1.45 system-ui, sans-serif }
.problem { max-width: 52rem; padding: .35rem .7rem; background: var(--page); border: 1px solid var(--slow); border-radius: 6px }
#summary .problem { margin-top: .8rem }
.note + .note { margin-top: .3rem }
.help, .reason, .gain { color: var(--dim) }
.help { margin-top: .15rem }
.code { padding: 0 .35rem; background: var(--panel); border-radius: 4px; font: .75rem var(--mono); white-space: nowrap }
.gain b { color: var(--native); font-weight: 600 }
.gain b::before { content: "✓ " }
.card { margin-left: calc(var(--margin) + var(--number)); padding: .35rem .7rem; background: color-mix(in srgb, var(--tone) 14%, var(--page)); border-left: 4px var(--rail) var(--tone); font-size: .85rem }
.notes .card { max-width: 52rem; margin: .2rem 0 0; padding: .15rem .6rem; border-radius: 0 6px 6px 0 }
.listing > .card:first-child { margin: 0 0 .4rem; background: var(--panel); border: 0; border-bottom: 1px solid var(--rule) }
.head { display: flex; flex-wrap: wrap; gap: 0 .7rem; align-items: baseline }
.head h3 { margin: 0; font: 700 .9rem var(--mono) }
.head small { margin-left: auto; font-size: inherit }
.card summary { color: var(--dim) }
.variables { margin: .2rem 0 .3rem 1rem }
.variables td { font: .8rem var(--mono) }
.variables td:last-child, .variables th { white-space: nowrap }
.variables .form-object { color: var(--slow); font-weight: 700 }

@media (max-width: 60rem) {
  .page { grid-template: "main" "nav" / minmax(0, 1fr) }
  main { padding: 0 .8rem 1rem }
  nav { position: static; max-height: none }
}
@media (max-width: 40rem) {
  :root { --number: 2.6rem }
  .profiled { --margin: 0px }
  .bar > a span, kbd, .tiles small { display: none }
  .tiles { gap: .5rem; font-size: .8rem }
  .tiles b { display: block }
  .times { font-size: .85rem }
  .times th, .times td { padding-right: .4rem }
  .listing { margin: 0 -.8rem; border-width: 1px 0; border-radius: 0 }
  .line { font-size: 12px }
  .profiled .line { grid-template-columns: 3.1rem var(--number) minmax(0, 1fr) }
  .count { display: none }
  .line > a, .time { padding-right: .25rem; font-size: 11px }
  .line > code { padding-left: calc(.3rem + var(--hang)) }
  .card { margin-left: 0 }
}
@media print { .bar, nav { display: none } .page { display: block } }
)css";

constexpr std::string_view kPageScript = R"js(
const byId = id => document.getElementById(id);
function toggle(id, isOn, apply) {
  const button = byId(id);
  button.ariaPressed = isOn;
  button.onclick = () => apply((button.ariaPressed = isOn = !isOn));
}
toggle("theme", matchMedia("(prefers-color-scheme: dark)").matches, isOn => {
  document.documentElement.style.colorScheme = isOn ? "dark" : "light";
});
toggle("types", false, isOn => document.querySelectorAll(".card details").forEach(each => (each.open = isOn)));

const slow = [...document.querySelectorAll(".slow")];
let current = -1;
slow.forEach((line, index) => line.addEventListener("focus", () => (current = index)));
function step(by) {
  current = (Math.max(current + by, -1) + slow.length) % slow.length;
  location.replace("#" + slow[current].id);
  slow[current].focus();
}
if (slow.length) {
  byId("next").onclick = () => step(1);
  byId("previous").onclick = () => step(-1);
  addEventListener("keydown", event => {
    const by = { n: 1, p: -1 }[event.key];
    if (by && !event.ctrlKey && !event.metaKey && !event.altKey) step(by);
  });
}
document.querySelector(".controls").hidden = false;
)js";

} // namespace hasten::driver
