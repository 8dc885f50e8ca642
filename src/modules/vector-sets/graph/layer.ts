/**
 * One layer of an HNSW graph: an undirected graph in which a node has at most `maxDegree` links. Each node has a row
 * of one Int32Array, which holds its degree and then its neighbours.
 */
export class Layer {
  cells = new Int32Array(0);
  private readonly stride: number;
  /** An upper layer has few of the nodes, so it maps them to rows. On the bottom layer, node n has row n. */
  private rows: Map<number, number> | undefined;
  /** By row, on an upper layer. */
  private owners: number[] = [];

  constructor(
    readonly maxDegree: number,
    isBottom: boolean,
  ) {
    this.stride = maxDegree + 1;
    this.rows = isBottom ? undefined : new Map();
  }

  /** Only the bottom layer is kept when it has no nodes, and it does not count them. */
  get isSpent(): boolean {
    return this.rows?.size === 0;
  }

  get anyNode(): number {
    return this.rows === undefined ? 0 : this.owners[0];
  }

  has(node: number): boolean {
    return this.rows?.has(node) ?? true;
  }

  /** Where the node's row starts in `cells`. */
  offsetOf(node: number): number {
    return (this.rows === undefined ? node : (this.rows.get(node) as number)) * this.stride;
  }

  degree(node: number): number {
    return this.cells[this.offsetOf(node)];
  }

  hasRoom(node: number): boolean {
    return this.degree(node) < this.maxDegree;
  }

  neighbours(node: number): number[] {
    const { cells } = this;
    const row = this.offsetOf(node);
    const found: number[] = [];
    for (let at = row + 1; at <= row + cells[row]; at++) found.push(cells[at]);
    return found;
  }

  areLinked(a: number, b: number): boolean {
    return this.find(a, b) >= 0;
  }

  /** Both must have room, and not be linked yet. */
  link(a: number, b: number): void {
    this.addHalf(a, b);
    this.addHalf(b, a);
  }

  unlink(a: number, b: number): void {
    this.removeHalf(a, b);
    this.removeHalf(b, a);
  }

  /** The bottom layer must have been resized to hold it. */
  add(node: number): void {
    if (this.rows !== undefined) {
      const row = this.owners.push(node) - 1;
      this.rows.set(node, row);
      if (row * this.stride === this.cells.length) this.resize(2 * row + 1);
    }
    this.cells[this.offsetOf(node)] = 0;
  }

  /** Returns the neighbours that it had. */
  remove(node: number): number[] {
    const neighbours = this.neighbours(node);
    for (const neighbour of neighbours) this.unlink(node, neighbour);
    if (this.rows !== undefined) {
      const row = this.rows.get(node) as number;
      const last = this.owners[this.owners.length - 1];
      this.copyRow(last, node);
      this.owners[row] = last;
      this.owners.pop();
      this.rows.set(last, row).delete(node);
      if (4 * this.owners.length * this.stride < this.cells.length) this.resize(2 * this.owners.length);
    }
    return neighbours;
  }

  /** `to` must be a number that is not in use. */
  renumber(from: number, to: number): void {
    for (const neighbour of this.neighbours(from)) this.cells[this.find(neighbour, from)] = to;
    if (this.rows === undefined) {
      this.copyRow(from, to);
    } else {
      const row = this.rows.get(from) as number;
      this.owners[row] = to;
      this.rows.set(to, row).delete(from);
    }
  }

  resize(rows: number): void {
    const cells = new Int32Array(rows * this.stride);
    cells.set(this.cells.subarray(0, cells.length));
    this.cells = cells;
  }

  clone(): Layer {
    const copy = new Layer(this.maxDegree, true);
    copy.cells = this.cells.slice();
    copy.rows = this.rows && new Map(this.rows);
    copy.owners = this.owners.slice();
    return copy;
  }

  private find(node: number, neighbour: number): number {
    const { cells } = this;
    const row = this.offsetOf(node);
    for (let at = row + cells[row]; at > row; at--) if (cells[at] === neighbour) return at;
    return -1;
  }

  private addHalf(node: number, neighbour: number): void {
    const row = this.offsetOf(node);
    this.cells[row + ++this.cells[row]] = neighbour;
  }

  private removeHalf(node: number, neighbour: number): void {
    const row = this.offsetOf(node);
    const at = this.find(node, neighbour);
    this.cells[at] = this.cells[row + this.cells[row]--];
  }

  private copyRow(from: number, to: number): void {
    const start = this.offsetOf(from);
    this.cells.copyWithin(this.offsetOf(to), start, start + this.stride);
  }
}
