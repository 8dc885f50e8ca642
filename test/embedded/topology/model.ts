/**
 * What a topology's controls promise, as a model: each shard's keys, and which nodes are sure to have them all.
 * Nothing here waits for replication unless the control does, so the controls meet links in every state.
 */
import { expect } from 'vitest';
import { Slice } from '../../../src/util/bytes/slice.ts';

/** Two keys in each of three slots. */
const KEYS = ['a', '{a}2', 'b', '{b}2', 'c', '{c}2'];
const START = Date.parse('2030-01-01');

const pick = (list, choice) => list[choice % list.length];

function dataOf({ engine }) {
  const found = KEYS.map((key) => [
    key,
    engine.dispatcher.asUnit(() => engine.store.databases[0].lookup(Slice.from(key), 'silent')),
  ]).filter(([, stored]) => stored !== undefined);
  return new Map(found.map(([key, { value, deadline }]) => [key, { value: value.toString(), deadline }]));
}

export const MODEL_OPTIONS = { now: START, seed: 1 };

export class TopologyModel {
  writes = 0;
  snapshots = [];

  constructor(topology) {
    this.topology = topology;
    this.isCluster = topology.shards !== undefined;
    this.firstNodes = (topology.shards ?? [topology]).map(({ primary, replicas }) => [primary, ...replicas]);
    this.firstOwners = KEYS.map((key) => [this.slotOf(key), this.isCluster ? topology.shardOf(key) : 0]);
    this.begin();
  }

  begin() {
    this.topology.clock.freeze();
    this.topology.clock.set(START);
    this.now = START;
    this.owners = new Map(this.firstOwners);
    this.moves = new Map();
    this.shards = this.firstNodes.map((servers, index) => {
      const nodes = servers.map((server) => ({ server, isUp: true, isHeld: false, hasAll: true }));
      return { index, nodes, primary: nodes[0], data: new Map() };
    });
  }

  slotOf(key) {
    return this.isCluster ? this.topology.slotOf(key) : 0;
  }

  /** A step that does not apply in the present state does nothing. */
  async step([control, where, choice]) {
    const shard = pick(this.shards, where);
    // The primary is drawn more often than a replica.
    await this[control](shard, pick([shard.primary, ...shard.nodes], choice), choice);
    for (const { nodes, primary, data } of this.shards) {
      for (const node of nodes) node.hasAll ||= node === primary || (primary.isUp && node.isUp && !node.isHeld);
      // Nothing more can reach the replicas of a primary that is down.
      const complete = primary.isUp ? [primary] : nodes.filter(({ hasAll }) => hasAll);
      for (const { server } of complete) expect(dataOf(server)).toEqual(data);
    }
    expect(this.topology.clock.now()).toBe(this.now);
  }

  /** Brings everything back, after which every node must have its shard's keys. */
  async converge() {
    for (const { index, nodes } of this.shards) {
      for (let choice = 1; choice <= nodes.length; choice++) {
        for (const control of ['goOnline', 'release']) await this.step([control, index, choice]);
      }
    }
    await this.sync();
  }

  noteChange(shard) {
    for (const node of shard.nodes) node.hasAll = false;
  }

  replaceData(shard, node, data) {
    node.hasAll = false;
    if (node !== shard.primary) return;
    shard.data = data;
    this.noteChange(shard);
  }

  async write(_shard, _node, choice) {
    if (this.shards.some(({ primary }) => !primary.isUp)) return;
    const key = pick(KEYS, choice);
    const owner = this.shards[this.owners.get(this.slotOf(key))];
    const shard = (!owner.data.has(key) && this.moves.get(this.slotOf(key))?.target) || owner;
    const value = String(++this.writes);
    const expires = this.writes % 2 === 0;
    const set = ['SET', key, value, ...(expires ? ['PX', 2500] : [])];
    if (shard !== owner) {
      await expect(owner.primary.server.call(...set)).rejects.toThrow('ASK');
      await shard.primary.server.call('ASKING');
    }
    await shard.primary.server.call(...set);
    shard.data.set(key, { value, deadline: expires ? this.now + 2500 : undefined });
    this.noteChange(shard);
  }

  advance() {
    this.topology.clock.advance(1000);
    this.now += 1000;
    for (const { data } of this.shards)
      for (const [key, { deadline }] of data) if (deadline <= this.now) data.delete(key);
  }

  snapshot({ primary, data }) {
    this.snapshots.push({ saved: primary.server.snapshot(), data: new Map(data), takenAt: this.now });
  }

  restore(shard, node, choice) {
    if (this.snapshots.length === 0) return;
    const { saved, data, takenAt } = pick(this.snapshots, choice);
    node.server.restore(saved);
    const shifted = [...data].map(([key, { value, deadline }]) => [
      key,
      { value, deadline: deadline && deadline + this.now - takenAt },
    ]);
    this.replaceData(shard, node, new Map(shifted));
  }

  resetNode(shard, node) {
    node.server.reset();
    node.isHeld = false;
    this.replaceData(shard, node, new Map());
  }

  async restart(shard, node) {
    await node.server.restart();
    Object.assign(node, { isUp: true, isHeld: false });
    this.replaceData(shard, node, new Map());
  }

  async goOffline(_shard, node) {
    await node.server.goOffline();
    Object.assign(node, { isUp: false, hasAll: false });
  }

  async goOnline(_shard, node) {
    await node.server.goOnline();
    node.isUp = true;
  }

  async hold({ primary }, node) {
    if (node === primary) return;
    await node.server.holdStream();
    node.isHeld = true;
  }

  async release(_shard, node) {
    await node.server.releaseStream();
    node.isHeld = false;
  }

  /** Writes may be lost only if no replica that could take over had them all. */
  async failover(shard, node) {
    const { topology } = this;
    const named = node === shard.primary ? undefined : node;
    const candidates = (named ? [named] : shard.nodes).filter((each) => each.isUp && each !== shard.primary);
    const done = this.isCluster ? topology.failover(shard.index, named?.server) : topology.failover(named?.server);
    if (candidates.length === 0) return expect(done).rejects.toThrow('replica online');
    await done;
    const { primary } = topology.shards?.[shard.index] ?? topology;
    const heir = candidates.find(({ server }) => server === primary);
    if (!candidates.some(({ hasAll }) => hasAll)) shard.data = dataOf(primary);
    shard.primary = heir;
    heir.isHeld = false;
    this.noteChange(shard);
  }

  async losePrimary(shard, node) {
    await this.goOffline(shard, shard.primary);
    await this.failover(shard, node);
  }

  async beginMove(target, _node, choice) {
    const slot = this.slotOf(pick(KEYS, choice));
    const source = this.shards[this.owners.get(slot)];
    if (source === target || this.moves.has(slot) || !source.primary.isUp || !target.primary.isUp) return;
    const leave = KEYS.filter((key) => key.startsWith('{'));
    const { finish } = await this.topology.beginMove(slot, target.index, { leave });
    this.moves.set(slot, { slot, source, target, finish });
    this.carry(this.moves.get(slot), leave);
  }

  async finishMove(_shard, _node, choice) {
    const move = pick([...this.moves.values()], choice);
    if (move === undefined) return;
    if (!move.source.primary.isUp || !move.target.primary.isUp) return expect(move.finish()).rejects.toThrow('is down');
    await move.finish();
    this.carry(move, []);
    this.moves.delete(move.slot);
    this.owners.set(move.slot, move.target.index);
  }

  carry({ slot, source, target }, leave) {
    for (const [key, entry] of source.data) {
      if (this.slotOf(key) !== slot || leave.includes(key)) continue;
      target.data.set(key, entry);
      source.data.delete(key);
    }
    for (const shard of [source, target]) this.noteChange(shard);
  }

  async sync() {
    await this.topology.sync();
    for (const { nodes, data } of this.shards) {
      for (const { server, hasAll } of nodes) if (hasAll) expect(dataOf(server)).toEqual(data);
    }
  }

  async reset() {
    await this.topology.reset();
    this.begin();
    await this.sync();
  }
}
