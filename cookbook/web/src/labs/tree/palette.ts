/** Morning for the light theme, and dusk for the dark. */

export const MORNING = {
  sky: ["#8fc3e8", "#cfe6f1", "#fdf0d5"],
  stars: false,
  sun: "#fffbe6",
  halo: "255 226 140",
  hills: ["#c5dbd3", "#a9c9b0"],
  turf: "#6f9e4c",
  soil: ["#80583a", "#4d3226", "#271a19"],
  stones: "rgb(255 235 205 / 0.09)",
  water: [10, 110, 235],
  bark: ["#3d2c24", "#75573f"],
  root: ["#d9bf95", "#f3e3c0"],
  leaves: ["#1f5238", "#2c6b3c", "#428540", "#62a044", "#8cba4a", "#bcd35c"],
  blossom: ["#ffd3e0", "#e8648f"],
  glow: "255 122 26",
};

export type Palette = typeof MORNING;

export const DUSK: Palette = {
  sky: ["#0b1230", "#26305f", "#8a5566"],
  stars: true,
  sun: "#ffe9bd",
  halo: "255 170 100",
  hills: ["#3b3559", "#242947"],
  turf: "#27493c",
  soil: ["#2c2225", "#1d181e", "#100e14"],
  stones: "rgb(255 235 205 / 0.05)",
  water: [50, 130, 230],
  bark: ["#4a3838", "#a37c60"],
  root: ["#a58f78", "#dcc6a2"],
  leaves: ["#143f40", "#1a5749", "#267052", "#3f8c58", "#6aa95e", "#a9c96c"],
  blossom: ["#ffc9dc", "#e8648f"],
  glow: "255 170 70",
};
