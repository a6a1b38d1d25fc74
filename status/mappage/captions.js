// The text and the key around the maps.

function describeCRS() {
  const { names, unit, srid } = page.crs;
  if (names.length > 1) return `Mixed systems, drawn as stored: ${names.join(", ")}`;
  const name = names[0] ?? (srid ? `EPSG:${srid}` : "No CRS is stated");
  return unit.name ? `${name}, unit: ${unit.name}` : name;
}

function describeHistory() {
  const last = page.compaction;
  if (!last) return "After a compaction, the layout before it is shown too, until that snapshot expires.";
  const sentences = [`The last compaction, at ${minuteOf(last.at)}, rewrote ${count(last.files_removed, "file")} into ` +
    `${last.files_written.toLocaleString("en")} and took a typical window from ${percent(before.score)} to ${percent(last.score)} of the rows.`];
  if (last.changes_during > 0) sentences.push(`While it ran, ${count(last.changes_during, "other commit")} changed the rows.`);
  if (last.changes_since > 0) {
    const files = now.files.filter((file) => file.added).length;
    const added = files > 0 ? `added ${count(sumRows(addedGroups), "row")} in ${count(files, "file")}` : "changed the table, and added no file";
    sentences.push(`Since then, ${count(last.changes_since, "commit")} ${added}.`);
  }
  return sentences.join(" ");
}

const layerLabel = (layer) => document.querySelector(`[data-layer=${layer}]`);

function writeCaptions() {
  byId("crs").textContent = describeCRS();
  byId("typical").textContent = page.now.window_side > 0 ? `A typical window is ${significant(page.now.window_side, 2)}${inDegrees ? "°" : ""} wide` : "";
  byId("history").textContent = describeHistory();
  byId("history").classList.toggle("quiet", !page.compaction);
  for (const [layer, { colour }] of Object.entries(LAYERS)) layerLabel(layer).style.setProperty("--colour", colour);
  layerLabel("added").hidden = addedGroups.length === 0;
  SHADES.forEach(({ limit, colour }, i) => {
    const step = byId("ramp").appendChild(document.createElement("li"));
    step.textContent = limit < Infinity ? `<${tidy(100 * limit)}%` : `≥${tidy(100 * SHADES[i - 1].limit)}%`;
    step.style.background = colour;
  });
}
