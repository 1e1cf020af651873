package dev.coppice.autoconfigure.web;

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

/** Passes every write of a response through {@link Streaming}. Only a request with a deadline gets one. */
final class GuardedResponse extends HttpServletResponseWrapper {

    final Streaming streaming;
    private @Nullable Bytes bytes;
    private @Nullable Text text;

    GuardedResponse(HttpServletResponse response, Streaming streaming) {
        super(response);
        this.streaming = streaming;
    }

    @Override
    public void setStatus(int status) {
        if (status >= SC_BAD_REQUEST) {
            streaming.failInsteadOfRefusing(false);
        }
        super.setStatus(status);
    }

    @Override
    public void sendError(int status) throws IOException {
        streaming.failInsteadOfRefusing(false);
        super.sendError(status);
    }

    @Override
    public void sendError(int status, @Nullable String message) throws IOException {
        streaming.failInsteadOfRefusing(false);
        super.sendError(status, message);
    }

    @Override
    public void sendRedirect(String location) throws IOException {
        streaming.failInsteadOfRefusing(true);
        super.sendRedirect(location);
    }

    /** Whether all the bytes that {@code Content-Length} promised have been written. */
    boolean hasItsLength() {
        return bytes != null && Long.toString(bytes.count).equals(getHeader(HttpHeaders.CONTENT_LENGTH));
    }

    @Override
    public void flushBuffer() throws IOException {
        streaming.write(super::flushBuffer);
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
            text = new Text(target, streaming);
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
            streaming.write(() -> target.write(value));
            count++;
        }

        @Override
        public void write(byte[] buffer, int offset, int length) throws IOException {
            streaming.write(() -> target.write(buffer, offset, length));
            count += length;
        }

        @Override
        public void write(ByteBuffer buffer) throws IOException {
            int length = buffer.remaining();
            streaming.write(() -> target.write(buffer));
            count += length;
        }

        @Override
        public void print(String value) throws IOException {
            streaming.write(() -> target.print(value));
        }

        @Override
        public void flush() throws IOException {
            streaming.write(target::flush);
        }

        @Override
        public void close() throws IOException {
            streaming.write(target::close);
            streaming.complete();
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

        Text(PrintWriter target, Streaming streaming) {
            super(new Writer() {
                @Override
                public void write(char[] buffer, int offset, int length) throws IOException {
                    streaming.write(() -> target.write(buffer, offset, length));
                }

                @Override
                public void flush() throws IOException {
                    streaming.write(target::flush);
                }

                @Override
                public void close() throws IOException {
                    streaming.write(target::close);
                    streaming.complete();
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
