/** The side panel: the list of lessons, or one of them. */
import { useEffect, useRef, useState } from 'preact/hooks';
import type { PageActions } from '../page/options.ts';
import { LessonSteps } from './lesson-steps.tsx';
import styles from './lessons.css';
import { LESSONS, type Lesson } from './lessons.ts';
import { GREETING } from './samples.ts';

export function LessonPanel({ actions }: { readonly actions: PageActions }) {
  const [lesson, setLesson] = useState<Lesson | undefined>(undefined);
  const [finished, setFinished] = useState<readonly Lesson[]>([]);
  const last = useRef<Lesson | undefined>(undefined);
  const lastButton = useRef<HTMLButtonElement>(null);

  useEffect(() => actions.show('keys', GREETING), []);

  // Back in the list, the keyboard is where it left.
  useEffect(() => {
    if (lesson === undefined) lastButton.current?.focus();
    else last.current = lesson;
  }, [lesson]);

  return (
    <section class="lessons" aria-label="Lessons">
      <style>{styles}</style>
      {lesson === undefined ? (
        <>
          <header>
            <h2>Playground</h2>
          </header>
          <p>A Redis-compatible server runs in this tab. Nothing leaves it, and a reload starts afresh.</p>
          <ol class="lesson-list">
            {LESSONS.map((each, i) => (
              <li key={each.title}>
                <button type="button" ref={each === last.current ? lastButton : null} onClick={() => setLesson(each)}>
                  <Mark number={i + 1} isDone={finished.includes(each)} />
                  <strong>{each.title}</strong>
                  <span class="lesson-summary">{each.summary}</span>
                </button>
              </li>
            ))}
          </ol>
        </>
      ) : (
        <LessonSteps
          key={lesson.title}
          lesson={lesson}
          next={LESSONS[LESSONS.indexOf(lesson) + 1]}
          actions={actions}
          onFinish={() => setFinished([...finished, lesson])}
          onOpen={setLesson}
        />
      )}
    </section>
  );
}

function Mark({ number, isDone }: { readonly number: number; readonly isDone: boolean }) {
  return isDone ? (
    <span class="lesson-mark lesson-done" role="img" aria-label="Finished">
      ✓
    </span>
  ) : (
    <span class="lesson-mark">{number}</span>
  );
}
