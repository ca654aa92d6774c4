// The scene that src/view/page.c wrote. Its arrays and names are base64, so none can be markup.

export function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) {
    bytes[i] = text.charCodeAt(i);
  }
  return bytes;
}

// Mesh files state no encoding, and old ones are seldom UTF-8.
export function textOf(base64) {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytesOf(base64));
  } catch {
    return new TextDecoder("windows-1252").decode(bytesOf(base64));
  }
}

export function imageOf(base64) {
  return createImageBitmap(new Blob([bytesOf(base64)]), {
    colorSpaceConversion: "none",
    premultiplyAlpha: "none",
  });
}

export function embedded(id) {
  return document.getElementById(id).textContent;
}
