// Draws each plotly figure from the data beside it, at the width of the page.
for (const holder of document.querySelectorAll(".plotly-figure")) {
  const figure = JSON.parse(holder.querySelector("script").textContent);
  const config = { ...figure.config, displaylogo: false, responsive: true };
  const layout = { ...figure.layout, width: undefined, autosize: true };
  // A 3-D scene is scaled by its height, so a narrow page needs a lower one, seen from further off.
  const height = layout.height ?? 450;
  if (layout.scene && holder.offsetWidth && holder.offsetWidth < height) {
    layout.height = 0.85 * holder.offsetWidth;
    const eye = layout.scene.camera?.eye;
    for (const axis in eye) eye[axis] *= 1.15;
  }
  holder.style.minHeight = holder.style.height = `${layout.height ?? height}px`;
  Plotly.newPlot(holder, { ...figure, layout, config });
}
