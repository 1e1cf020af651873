// Light or dark.

document.documentElement.style.colorScheme = recall("localStorage", "theme") ?? "";

byId("theme").onclick = () => {
  const style = document.documentElement.style;
  const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
  remember("localStorage", "theme", style.colorScheme);
};
