package dev.coppice.autoconfigure.jdbc;

import static java.util.Objects.requireNonNull;

import dev.coppice.Action;
import dev.coppice.Body;
import dev.coppice.spi.Cancellation;
import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.FilterInputStream;
import java.io.FilterReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Reader;
import java.io.StringReader;
import java.io.Writer;
import org.jspecify.annotations.Nullable;

/** The streams of large values, which a driver may read from its socket or its file at any time. */
record GuardedStreams(GuardedConnection connection, @Nullable Cancellation madeUnder) {

    static Closeable of(Closeable stream, GuardedConnection connection, @Nullable Cancellation madeUnder) {
        GuardedStreams guard = new GuardedStreams(connection, madeUnder);
        return switch (stream) {
            case ByteArrayInputStream _, StringReader _ -> stream;
            case InputStream bytes -> guard.input(bytes);
            case OutputStream bytes -> guard.output(bytes);
            case Reader text -> guard.reader(text);
            case Writer text -> guard.writer(text);
            default -> stream;
        };
    }

    private long call(CallKind kind, Body<Number, Throwable> body) throws IOException {
        try {
            return ((Number) requireNonNull(Guarded.uninterrupted(
                    caller -> connection.watch(caller, kind, null, madeUnder, body::call)))).longValue();
        } catch (IOException | RuntimeException | Error own) {
            throw own;
        } catch (Throwable refusal) {
            throw new IOException(refusal.getMessage(), refusal);
        }
    }

    private void run(CallKind kind, Action<IOException> action) throws IOException {
        call(kind, () -> {
            action.run();
            return 0;
        });
    }

    private InputStream input(InputStream target) {
        return new FilterInputStream(target) {
            @Override
            public int read() throws IOException {
                return (int) call(CallKind.READ, target::read);
            }

            @Override
            public int read(byte[] buffer, int offset, int length) throws IOException {
                return (int) call(CallKind.READ, () -> target.read(buffer, offset, length));
            }

            @Override
            public long skip(long count) throws IOException {
                return call(CallKind.READ, () -> target.skip(count));
            }

            @Override
            public void close() throws IOException {
                run(CallKind.DISCARD, target::close);
            }
        };
    }

    private Reader reader(Reader target) {
        return new FilterReader(target) {
            @Override
            public int read() throws IOException {
                return (int) call(CallKind.READ, target::read);
            }

            @Override
            public int read(char[] buffer, int offset, int length) throws IOException {
                return (int) call(CallKind.READ, () -> target.read(buffer, offset, length));
            }

            @Override
            public long skip(long count) throws IOException {
                return call(CallKind.READ, () -> target.skip(count));
            }

            @Override
            public void close() throws IOException {
                run(CallKind.DISCARD, target::close);
            }
        };
    }

    private OutputStream output(OutputStream target) {
        return new OutputStream() {
            @Override
            public void write(int value) throws IOException {
                run(CallKind.READ, () -> target.write(value));
            }

            @Override
            public void write(byte[] buffer, int offset, int length) throws IOException {
                run(CallKind.READ, () -> target.write(buffer, offset, length));
            }

            @Override
            public void flush() throws IOException {
                run(CallKind.DISCARD, target::flush);
            }

            @Override
            public void close() throws IOException {
                run(CallKind.DISCARD, target::close);
            }
        };
    }

    private Writer writer(Writer target) {
        return new Writer() {
            @Override
            public void write(char[] buffer, int offset, int length) throws IOException {
                run(CallKind.READ, () -> target.write(buffer, offset, length));
            }

            @Override
            public void flush() throws IOException {
                run(CallKind.DISCARD, target::flush);
            }

            @Override
            public void close() throws IOException {
                run(CallKind.DISCARD, target::close);
            }
        };
    }
}
