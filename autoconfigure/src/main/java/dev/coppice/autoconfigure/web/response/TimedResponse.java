package dev.coppice.autoconfigure.web.response;

import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;

/** Passes every write of a response through {@link ResponseDeadline}. Only a request with a deadline gets one. */
public final class TimedResponse extends HttpServletResponseWrapper {

    private final ResponseDeadline deadline;
    private @Nullable Bytes bytes;
    private @Nullable Text text;

    public TimedResponse(HttpServletResponse response, ResponseDeadline deadline) {
        super(response);
        this.deadline = deadline;
    }

    public ResponseDeadline deadline() {
        return deadline;
    }

    /** Returns true if all the bytes that {@code Content-Length} promised have been written. */
    public boolean hasItsLength() {
        return bytes != null && Long.toString(bytes.count).equals(getHeader(HttpHeaders.CONTENT_LENGTH));
    }

    @Override
    public void flushBuffer() throws IOException {
        deadline.write(super::flushBuffer);
    }

    @Override
    public ServletOutputStream getOutputStream() throws IOException {
        ServletOutputStream target = super.getOutputStream();
        if (bytes == null || bytes.target != target) {
            bytes = new Bytes(target);
        }
        return bytes;
    }

    @Override
    public PrintWriter getWriter() throws IOException {
        PrintWriter target = super.getWriter();
        if (text == null || text.target != target) {
            text = new Text(target, deadline);
        }
        return text;
    }

    private final class Bytes extends ServletOutputStream {
        final ServletOutputStream target;
        long count;

        Bytes(ServletOutputStream target) {
            this.target = target;
        }

        @Override
        public void write(int value) throws IOException {
            deadline.write(() -> target.write(value));
            count++;
        }

        @Override
        public void write(byte[] buffer, int offset, int length) throws IOException {
            deadline.write(() -> target.write(buffer, offset, length));
            count += length;
        }

        @Override
        public void write(ByteBuffer buffer) throws IOException {
            int length = buffer.remaining();
            deadline.write(() -> target.write(buffer));
            count += length;
        }

        @Override
        public void print(String value) throws IOException {
            deadline.write(() -> target.print(value));
        }

        @Override
        public void flush() throws IOException {
            deadline.write(target::flush);
        }

        @Override
        public void close() throws IOException {
            deadline.write(target::close);
            deadline.complete();
        }

        @Override
        public boolean isReady() {
            return target.isReady();
        }

        @Override
        public void setWriteListener(WriteListener listener) {
            target.setWriteListener(listener);
        }
    }

    private static final class Text extends PrintWriter {
        final PrintWriter target;

        Text(PrintWriter target, ResponseDeadline deadline) {
            super(new Writer() {
                @Override
                public void write(char[] buffer, int offset, int length) throws IOException {
                    deadline.write(() -> target.write(buffer, offset, length));
                }

                @Override
                public void flush() throws IOException {
                    deadline.write(target::flush);
                }

                @Override
                public void close() throws IOException {
                    deadline.write(target::close);
                    deadline.complete();
                }
            });
            this.target = target;
        }

        @Override
        public boolean checkError() {
            return super.checkError() || target.checkError();
        }
    }
}
