import { Random } from '../../../src/util/random.ts';

/**
 * A source of vectors that are shaped like embeddings: they gather around topics, and vary in fewer directions than
 * they have components.
 */
export function embeddings(dimension, { seed = 1, topics = 100, directions = 24 } = {}) {
  const random = new Random(seed);
  const normal = () => Math.sqrt(-2 * Math.log(1 - random.fraction())) * Math.cos(2 * Math.PI * random.fraction());
  const normals = (length) => Float32Array.from({ length }, normal);
  const axes = Array.from({ length: directions }, () => normals(dimension));
  const centres = Array.from({ length: topics }, () => normals(directions));
  return () => {
    const centre = centres[random.below(topics)];
    const vector = new Float32Array(dimension);
    for (let i = 0; i < dimension; i++) vector[i] = 2 * random.fraction() - 1;
    for (let d = 0; d < directions; d++) {
      const weight = centre[d] + normal();
      for (let i = 0; i < dimension; i++) vector[i] += weight * axes[d][i];
    }
    return vector;
  };
}

/** What is wrong with a graph: links that go one way, twice or nowhere, and layers that are in pieces. */
export function faultsOf(graph) {
  const faults = [];
  for (const [level, layer] of graph.layers.entries()) {
    const nodes = Array.from({ length: graph.size }, (_, node) => node).filter((node) => layer.has(node));
    for (const node of nodes) {
      const links = layer.neighbours(node);
      const isSound = (other) =>
        other !== node && other < graph.size && layer.has(other) && layer.areLinked(other, node);
      if (new Set(links).size < links.length || links.length > layer.maxDegree || !links.every(isSound))
        faults.push(`node ${node} has the links ${links} on layer ${level}`);
    }
    const reached = new Set(nodes.slice(0, 1));
    for (const node of reached) for (const other of layer.neighbours(node)) reached.add(other);
    if (reached.size < nodes.length) faults.push(`layer ${level} is in pieces`);
  }
  return faults;
}
