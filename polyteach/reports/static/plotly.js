// Draws each plotly figure from the data beside it, at the width of the page.
for (const holder of document.querySelectorAll(".plotly-figure")) {
  const figure = JSON.parse(holder.querySelector("script").textContent);
  const config = { ...figure.config, displaylogo: false, responsive: true };
  const layout = { ...figure.layout, width: undefined, autosize: true };
  holder.style.height = `${layout.height ?? 450}px`;
  Plotly.newPlot(holder, { ...figure, layout, config });
}
