// Keeps the two handles on the histogram and the two numbers in step. The axis is in log-odds.

const histogram = document.querySelector("#histogram");
const form = document.querySelector("#cut-offs");
const range = Number(histogram.dataset.logitRange);
const handles = [...histogram.querySelectorAll("input")];
const numbers = handles.map((handle) => form.elements[handle.dataset.for]);

function percentAt(position) {
  if (position <= 0 || position >= 100) return position;
  const percent = 100 / (1 + Math.exp((range * (50 - position)) / 50));
  const nearestEnd = Math.min(percent, 100 - percent);
  return Number(percent.toFixed(nearestEnd < 0.1 ? 4 : nearestEnd < 1 ? 3 : nearestEnd < 10 ? 2 : 1));
}

const positionOf = (percent) => 50 + (50 * Math.log(percent / (100 - percent))) / range;

function draw() {
  const [hold, junk] = handles.map((handle) => handle.valueAsNumber);
  const place = (id, x, width) => {
    const element = document.getElementById(id);
    element.setAttribute("x", `${x}%`);
    element.setAttribute("width", `${Math.max(width, 0)}%`);
  };
  place("zone-quarantine", hold, junk - hold);
  place("zone-junk", junk, 100 - junk);
  place("zone-name", Math.min(Math.max((hold + junk) / 2, 20), 80), 0);
  histogram.classList.toggle("close", ((junk - hold) * histogram.clientWidth) / 100 < 28);
  handles.forEach((handle, side) => handle.setAttribute("aria-valuetext", `${numbers[side].value}%`));
}

handles.forEach((handle, side) => {
  handle.addEventListener("input", () => {
    numbers[side].value = percentAt(handle.valueAsNumber);
    if (numbers[0].valueAsNumber > numbers[1].valueAsNumber) { // one pushes the other along
      numbers[1 - side].value = numbers[side].value;
      handles[1 - side].value = handle.value;
    }
    draw();
    htmx.trigger(form, "input");
  });
  numbers[side].addEventListener("input", ({ target }) => {
    if (target.value && target.validity.valid) handle.value = Math.min(Math.max(positionOf(target.valueAsNumber), 0), 100);
    draw();
  });
});
draw();
