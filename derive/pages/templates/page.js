for (const slider of document.querySelectorAll("figure input")) {
  const figure = slider.closest("figure");
  const frames = figure.querySelectorAll(".frame");
  slider.addEventListener("input", () => {
    frames.forEach((frame, index) => { frame.hidden = index !== slider.valueAsNumber; });
    const { value } = frames[slider.valueAsNumber].dataset;
    figure.querySelector("output").textContent = value;
    slider.setAttribute("aria-valuetext", value);
  });
}

function openLinkedStep() {
  document.querySelector("details:target")?.setAttribute("open", "");
}
addEventListener("hashchange", openLinkedStep);
openLinkedStep();

// Paper cannot be clicked, so every step is open while the page is printed.
addEventListener("beforeprint", () => {
  const closed = document.querySelectorAll("details:not([open])");
  closed.forEach((step) => { step.open = true; });
  addEventListener("afterprint", () => closed.forEach((step) => { step.open = false; }), { once: true });
});
