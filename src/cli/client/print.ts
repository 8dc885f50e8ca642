/** Bun's standard streams write every string as UTF-8, whatever encoding is asked for. */
export function print(byteString: string, stream: NodeJS.WriteStream = process.stdout): void {
  stream.write(Buffer.from(byteString, 'latin1'));
}
