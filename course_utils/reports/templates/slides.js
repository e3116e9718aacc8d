const slides = [...document.querySelectorAll("section")];
const STEPS = { ArrowRight: 1, ArrowDown: 1, PageDown: 1, " ": 1, ArrowLeft: -1, ArrowUp: -1, PageUp: -1 };

// Shrink a slide's text until it needs no scrolling.
function fit(slide) {
  const content = slide.firstElementChild;
  for (let size = 100; size >= 40; size -= 4) {
    content.style.fontSize = `${size}%`;
    if (slide.scrollHeight <= slide.clientHeight) break;
  }
}

addEventListener("keydown", (press) => {
  if (press.altKey || press.ctrlKey || press.metaKey) return;
  if (press.key === "f") document.documentElement.requestFullscreen();
  if (!(press.key in STEPS) || (press.target.type === "range" && /Left|Right/.test(press.key))) return;
  press.preventDefault();
  document.activeElement.blur();
  const position = Math.round(scrollY / slides[0].offsetHeight);
  // A step forward shows a slide's answer before it leaves the slide.
  const answer = slides[position].querySelector(".answer:not([open])");
  if (answer && STEPS[press.key] > 0) {
    answer.open = true;
    return;
  }
  const next = slides[position + STEPS[press.key]];
  if (next) location.replace(`#${next.id}`);
});
{% include "slider.js" %}

for (const event of ["load", "resize", "beforeprint"]) addEventListener(event, () => slides.forEach(fit));
addEventListener("toggle", (change) => fit(change.target.closest("section")), true);
