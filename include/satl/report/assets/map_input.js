// Mouse, touch and keyboard input of a CellMap.

function listenToPointers(map) {
  const maxTapDistance = 8;
  // Per pressed pointer: the map point that it holds, and its first and latest screen positions.
  const pointers = new Map();
  const getScreenPoint = (event) => ({ x: event.clientX, y: event.clientY });
  const getDistance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
  const findCell = (event, radius) => {
    const { x, y } = map.pointOf(event);
    const { cell, distance } = nearestCell(map.cells, x, y);
    return distance * map.scale < radius ? cell : null;
  };
  filled(map.plot, {
    pointerdown(event) {
      const start = getScreenPoint(event);
      pointers.set(event.pointerId, { anchor: map.pointOf(event), start, latest: start });
      map.plot.setPointerCapture(event.pointerId);
    },
    pointermove(event) {
      const pointer = pointers.get(event.pointerId);
      showCell(pointer ? null : findCell(event, 10), event);
      if (!pointer) return;
      const previous = pointer.latest;
      pointer.latest = getScreenPoint(event);
      const other = [...pointers.values()].find((candidate) => candidate !== pointer);
      if (other) {
        other.isPinching = pointer.isPinching = true;
        map.zoomBy(getDistance(pointer.latest, other.latest) / Math.max(1, getDistance(previous, other.latest)), other.anchor);
        pointer.anchor = map.pointOf(event);
      } else {
        const { x, y } = map.pointOf(event);
        map.moveTo(map.view.x + pointer.anchor.x - x, map.view.y + pointer.anchor.y - y, map.view.zoom);
      }
    },
    pointerup(event) {
      const pointer = pointers.get(event.pointerId);
      // Touch has no hover, so a tap names the cell.
      if (pointer && !pointer.isPinching && event.pointerType !== "mouse" &&
          getDistance(pointer.start, getScreenPoint(event)) < maxTapDistance) {
        map.highlightCell(findCell(event, 24));
      }
    },
    lostpointercapture: (event) => pointers.delete(event.pointerId),
    pointerleave: () => showCell(null),
    dblclick: (event) => map.zoomBy(2, map.pointOf(event)),
    wheel(event) {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      map.zoomBy(event.deltaY < 0 ? 1.25 : 0.8, map.pointOf(event));
    },
  }, []);
}

function listenToKeys(map) {
  const stepPixels = 16;
  // The view follows the cursor, so the same keys pan a zoomed map.
  const moveCursor = (right, up) => {
    const clamp = (value) => Math.min(Math.max(value, -10), 10);
    const { x, y } = map.cursor ?? map.view;
    map.cursor = { x: clamp(x + (right * stepPixels) / map.scale), y: clamp(y + (up * stepPixels) / map.scale) };
    map.highlightCell(nearestCell(map.cells, map.cursor.x, map.cursor.y).cell);
    map.moveTo(map.cursor.x, map.cursor.y, map.view.zoom);
  };
  const actions = {
    ArrowLeft: () => moveCursor(-1, 0),
    ArrowRight: () => moveCursor(1, 0),
    ArrowUp: () => moveCursor(0, 1),
    ArrowDown: () => moveCursor(0, -1),
    Enter: () => moveCursor(0, 0),
    " ": () => moveCursor(0, 0),
    "+": () => map.zoomBy(2, map.cursor ?? map.view),
    "=": () => map.zoomBy(2, map.cursor ?? map.view),
    "-": () => map.zoomBy(0.5),
    Escape: () => map.reset(),
  };
  filled(map.plot, {
    tabindex: 0,
    role: "application",
    "aria-label": "Map of cells. Arrow keys pan and name a cell, plus and minus zoom, Escape resets.",
    keydown(event) {
      if (!Object.hasOwn(actions, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      actions[event.key]();
    },
  }, []);
}

function listenToMapInput(map) {
  listenToPointers(map);
  listenToKeys(map);
}
