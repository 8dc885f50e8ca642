/** The value type: a vector set at a key. */
import { ModuleValue, type TaggedForm } from '../../rdb/module-value.ts';
import { Digest } from '../../store/digest.ts';
import type { Plain } from '../../store/plain.ts';
import type { Resources, ValueView } from '../../store/value.ts';
import { Slice } from '../../util/bytes/slice.ts';
import type { Elements, ElementsView } from './elements.ts';
import { elementsFromPlain, elementsToPlain } from './plain.ts';
import { loadElements, saveElements } from './rdb.ts';

/** What the objects of a set take, however few its elements. */
const OBJECT_BYTES = 2000;

export interface VectorSetView extends ValueView {
  readonly elements: ElementsView;
}

export class VectorSet extends ModuleValue {
  static readonly typeName = 'vectorset';
  static readonly refusesCopy = true;
  static readonly rdb: TaggedForm<VectorSet> = {
    version: 0,
    save(writer, set) {
      const { contents, saves } = set;
      saves.running++;
      saveElements(writer, contents, () => saves.running--);
    },
    load: (reader, resources) => new VectorSet(resources, loadElements(reader, resources.random)),
  };

  declare readonly view: VectorSetView;
  /** Background saves that are reading `contents`. While there is one, an edit goes to a copy. */
  private saves = { running: 0 };

  constructor(
    resources: Resources,
    private contents: Elements,
  ) {
    super(resources);
    this.account(this.memoryUsage);
  }

  static fromPlain(resources: Resources, plain: unknown): VectorSet {
    return new VectorSet(resources, elementsFromPlain(plain, resources.random));
  }

  get elements(): ElementsView {
    return this.contents;
  }

  get memoryUsage(): number {
    return OBJECT_BYTES + this.contents.memoryUsage;
  }

  override get heapBytes(): number {
    return OBJECT_BYTES + this.contents.heapBytes;
  }

  /** Counts as one change. */
  edit<R>(change: (elements: Elements) => R): R {
    if (this.saves.running > 0) {
      this.contents = this.contents.clone();
      this.saves = { running: 0 };
    }
    const result = change(this.contents);
    this.changes++;
    this.account(this.memoryUsage);
    return result;
  }

  clone(): VectorSet {
    return new VectorSet(this.resources, this.contents.clone());
  }

  /** Leaves out the links, which differ between a primary and its replica. */
  digest(digest: Digest): void {
    const { graph, attributes } = this.contents;
    const whole = new Digest().add(new Digest().append(graph.size).append(graph.space.dimension));
    for (let node = 0; node < graph.size; node++) {
      const name = graph.labelOf(node);
      const element = new Digest().append(Slice.of(graph.space.encoded(node).code)).append(Slice.from(name));
      const json = attributes.get(name);
      whole.add(json ? element.append(Slice.from(json)) : element);
    }
    digest.add(whole);
  }

  toPlain(): Plain {
    return elementsToPlain(this.contents);
  }
}
