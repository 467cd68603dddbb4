// The cut in a step's picture follows the candidate that is selected. tracer/render/figures/svg.py describes the frames.
/* exported followCut */

// Without a cell, the pictures go back to their own cuts.
function followCut(root, cell) {
  for (const own of root.querySelectorAll("path.followed")) own.remove();
  for (const figure of root.querySelectorAll("figure.following")) {
    figure.classList.remove("following");
    figure.querySelectorAll(".panel").forEach((panel, index) => (panel.hidden = index > 0));
  }
  const cut = cell?.parentElement.dataset.cut;
  const figure = [...(cell?.closest(".step").querySelectorAll("figure:has([data-frame])") ?? [])].find((own) => own.offsetParent);
  if (!cut || !figure) return;

  const [feature, ...cuts] = cut.split(" ").map(Number);
  const panels = [...figure.querySelectorAll(".panel")];
  const axisOf = (panel) => panel.dataset.frame && ["x", "y"].find((axis) => JSON.parse(panel.dataset.frame)[axis][0] === feature);
  const panel = panels.find(axisOf);
  figure.classList.add("following");
  if (!panel) return;
  for (const own of panels) own.hidden = own !== panel;

  const frame = JSON.parse(panel.dataset.frame);
  const isAcross = axisOf(panel) === "x";
  const [, isCategory, low, high, start, end] = isAcross ? frame.x : frame.y;
  const [from, to] = (isAcross ? frame.y : frame.x).slice(4);
  const edges = isCategory ? cuts.flatMap((at) => [at - 0.5, at + 0.5]) : cuts;
  const places = edges.map((own) => start + ((own - low) / (high - low)) * (end - start));
  const line = document.createElementNS("http://www.w3.org/2000/svg", "path");
  line.setAttribute("class", "followed");
  line.setAttribute("d", places.map((own) => (isAcross ? `M${own} ${from}V${to}` : `M${from} ${own}H${to}`)).join(""));
  panel.querySelector(".plot").append(line);
}
