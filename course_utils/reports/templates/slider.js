// Show the picture for the position that a slider has been moved to.
addEventListener("input", ({ target }) => {
  const slider = target.closest(".slider");
  if (!slider) return;
  const frames = slider.querySelectorAll("img");
  frames.forEach((frame, position) => (frame.hidden = position !== target.valueAsNumber));
  target.nextElementSibling.value = frames[target.valueAsNumber].alt;
});
