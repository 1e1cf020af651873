// What outlives a reload. A browser may forbid storage, and the console then only forgets.

function recall(storage, key) {
  try {
    return JSON.parse(window[storage].getItem(`coppice ${key}`));
  } catch {
    return null;
  }
}

function remember(storage, key, value) {
  try {
    window[storage].setItem(`coppice ${key}`, JSON.stringify(value));
  } catch {
    // See above.
  }
}
