import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Drawing, Inside } from '../../api.ts';
import { Exchange, Prompt } from '../console.tsx';
import { useAnswer, useShared } from '../context.ts';
import { KeyHeading, MissingKey } from '../keys/heading.tsx';
import { Empty, Failure } from '../parts.tsx';
import type { Transcript } from '../transcript.ts';
import { Registers, Slots } from './grids.tsx';
import { ByteRuns, Chain } from './sequences.tsx';
import { Towers } from './towers.tsx';

export function InsideView({ name, transcript }: { name: string | undefined; transcript: Transcript }): VNode {
  const { db } = useShared();
  const last = transcript.entries.findLast(({ line }) => line !== undefined);
  return (
    <>
      {name === undefined ? (
        <Empty title="No key is selected">Choose one on the left, to see how it lies in memory.</Empty>
      ) : (
        <Pictures key={`${db} ${name}`} name={name} />
      )}
      <div class="dock">
        {last && <Exchange {...last} />}
        <Prompt transcript={transcript} />
      </div>
    </>
  );
}

function Pictures({ name }: { name: string }): VNode {
  const { ask, db } = useShared();
  const { data: inside, error } = useAnswer<Inside | null>(name, () => ask('inside', { db, key: name }));
  const figures = useMemo(
    () =>
      inside?.pictures.map((picture) => (
        <figure key={picture.title} aria-label={picture.title}>
          <figcaption>
            <h3>{picture.title}</h3>
            <code>{picture.source}</code>
            <p>{picture.idea}</p>
          </figcaption>
          <Drawn {...picture} />
        </figure>
      )),
    [inside],
  );
  if (inside === undefined) return <Failure text={error} />;
  if (inside === null) return <MissingKey name={name} />;
  return (
    <>
      <KeyHeading summary={inside.summary} facts={[`${inside.summary.encoding} encoding`]} />
      <div class="scroll pictures">{figures}</div>
    </>
  );
}

function Drawn(drawing: Drawing): VNode {
  switch (drawing.kind) {
    case 'bytes':
      return <ByteRuns {...drawing} />;
    case 'slots':
      return <Slots {...drawing} />;
    case 'chain':
      return <Chain {...drawing} />;
    case 'towers':
      return <Towers {...drawing} />;
    case 'registers':
      return <Registers {...drawing} />;
  }
}
