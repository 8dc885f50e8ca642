/** One lesson: the steps taken so far with their replies, and the next. One button leads on, so Enter is all it takes. */
import { useEffect, useRef, useState } from 'preact/hooks';
import type { PageActions } from '../page/options.ts';
import type { Lesson } from './lessons.ts';

type Printed = Awaited<ReturnType<PageActions['run']>>;

interface Props {
  readonly lesson: Lesson;
  readonly next: Lesson | undefined;
  readonly actions: PageActions;
  readonly onFinish: () => void;
  /** Undefined is the list. */
  readonly onOpen: (lesson: Lesson | undefined) => void;
}

export function LessonSteps({ lesson, next, actions, onFinish, onOpen }: Props) {
  const { title, key, view, steps, conclusion } = lesson;
  const [replies, setReplies] = useState<readonly Printed[]>([]);
  const [failure, setFailure] = useState<string | undefined>(undefined);
  const isRunning = useRef(false);
  const button = useRef<HTMLButtonElement>(null);
  const isOver = replies.length === steps.length;

  useEffect(() => {
    button.current?.focus();
    button.current?.parentElement?.scrollIntoView({ block: 'nearest' });
  }, [replies, failure]);

  async function runStep(): Promise<void> {
    if (replies.length === 0) await actions.run(`DEL ${key}`);
    const reply = await actions.run(steps[replies.length].line);
    // The step can be tried again, once the fault or the setting that stopped it is gone.
    setFailure(reply.isError ? reply.text : undefined);
    if (reply.isError) return;
    actions.show(view, key);
    setReplies([...replies, reply]);
    if (replies.length + 1 === steps.length) onFinish();
  }

  function advance(): void {
    if (isOver) onOpen(next);
    else if (!isRunning.current) {
      isRunning.current = true;
      void runStep().finally(() => {
        isRunning.current = false;
      });
    }
  }

  return (
    <>
      <header>
        <button type="button" class="lesson-back" onClick={() => onOpen(undefined)}>
          ‹ All lessons
        </button>
        <h2>{title}</h2>
      </header>
      <ol class="lesson-steps" aria-live="polite">
        {steps.slice(0, replies.length + 1).map(({ text, line }, i) => (
          <li key={text} aria-current={i === replies.length && 'step'}>
            <p>{text}</p>
            <div class="lesson-exchange">
              <code>{line}</code>
              {i < replies.length && <samp>{replies[i].text}</samp>}
              {i === replies.length && failure !== undefined && <samp role="alert">{failure}</samp>}
            </div>
          </li>
        ))}
      </ol>
      {isOver && <p class="lesson-conclusion">{conclusion}</p>}
      <div class="lesson-footer">
        <button type="button" class="primary" ref={button} onClick={advance}>
          {!isOver ? 'Run' : next === undefined ? 'Finish' : 'Next lesson'}
        </button>
        <span>{isOver ? next?.title : `Step ${replies.length + 1} of ${steps.length}`}</span>
      </div>
    </>
  );
}
