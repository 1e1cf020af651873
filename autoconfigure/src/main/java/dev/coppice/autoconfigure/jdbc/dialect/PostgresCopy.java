package dev.coppice.autoconfigure.jdbc.dialect;

import dev.coppice.TaskCancelledException;
import dev.coppice.autoconfigure.jdbc.call.CallKind;
import dev.coppice.autoconfigure.jdbc.call.DriverCalls;
import dev.coppice.autoconfigure.jdbc.call.JdbcTimeouts;
import dev.coppice.autoconfigure.jdbc.call.Reflective;
import dev.coppice.autoconfigure.jdbc.delegate.SqlConsumer;
import dev.coppice.autoconfigure.jdbc.delegate.SqlFunction;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Cancellation;
import java.lang.reflect.Proxy;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import org.postgresql.copy.CopyDual;
import org.postgresql.copy.CopyIn;
import org.postgresql.copy.CopyManager;
import org.postgresql.copy.CopyOperation;
import org.postgresql.copy.CopyOut;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.QueryExecutor;
import org.postgresql.jdbc.PgConnection;
import org.postgresql.util.ByteStreamWriter;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.util.ReflectionUtils;

/** A {@code COPY}, which applications reach by unwrapping the connection. */
abstract sealed class PostgresCopy<C extends CopyOperation> implements CopyOperation {

    final C delegate;
    final DriverCalls guard;
    final @Nullable Cancellation madeUnder;

    private PostgresCopy(C delegate, DriverCalls guard, @Nullable Cancellation madeUnder) {
        this.delegate = delegate;
        this.guard = guard;
        this.madeUnder = madeUnder;
    }

    /**
     * Returns a view of the connection on which a new {@link CopyManager} is guarded. The connection's own manager is
     * replaced by such a one, because a view in the connection's place could not be cast to its class.
     */
    static BaseConnection guard(BaseConnection postgres, DriverCalls guard) throws SQLException {
        QueryExecutor own = postgres.getQueryExecutor();
        QueryExecutor executor = replacing(QueryExecutor.class, own, CopyOperation.class, start -> {
            Cancellation cancellation = JdbcTimeouts.cancellationOf(Caller.current());
            Object operation = guard.<QueryExecutor, @Nullable Object>call(CallKind.QUERY, cancellation, own, start);
            return switch (operation) {
                case CopyDual replication -> replication;
                case CopyIn rows -> new In(rows, guard, cancellation);
                case CopyOut rows -> new Out(rows, guard, cancellation);
                case null, default -> operation;
            };
        });
        BaseConnection view = replacing(BaseConnection.class, postgres, QueryExecutor.class, _ -> executor);
        if (postgres instanceof PgConnection) {
            new DirectFieldAccessor(postgres).setPropertyValue("copyManager", new CopyManager(view));
        }
        return view;
    }

    /** Replaces the method that returns {@code result}. These interfaces gain methods from one release to the next. */
    private static <T> T replacing(
            Class<T> type, T target, Class<?> result,
            SqlFunction<SqlFunction<T, @Nullable Object>, @Nullable Object> replacement) {
        Class<?>[] types = {type};
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), types, (self, method, arguments) -> {
            if (ReflectionUtils.isEqualsMethod(method)) {
                return self == arguments[0];
            }
            SqlFunction<T, @Nullable Object> original = each -> Reflective.invoke(each, method, arguments);
            return method.getReturnType() == result ? replacement.apply(original) : original.apply(target);
        }));
    }

    @Override
    public void cancelCopy() throws SQLException {
        SqlConsumer<C> cancel = CopyOperation::cancelCopy;
        guard.<C, @Nullable Void>call(CallKind.HOUSEKEEPING, madeUnder, delegate, cancel);
    }

    @Override
    public int getFieldCount() {
        return delegate.getFieldCount();
    }

    @Override
    public int getFormat() {
        return delegate.getFormat();
    }

    @Override
    public int getFieldFormat(int field) {
        return delegate.getFieldFormat(field);
    }

    @Override
    public boolean isActive() {
        return delegate.isActive();
    }

    @Override
    public long getHandledRowCount() {
        return delegate.getHandledRowCount();
    }

    private static final class In extends PostgresCopy<CopyIn> implements CopyIn {

        In(CopyIn delegate, DriverCalls guard, @Nullable Cancellation madeUnder) {
            super(delegate, guard, madeUnder);
        }

        @Override
        public void writeToCopy(byte[] buffer, int offset, int length) throws SQLException {
            write(rows -> rows.writeToCopy(buffer, offset, length));
        }

        @Override
        public void writeToCopy(ByteStreamWriter from) throws SQLException {
            write(rows -> rows.writeToCopy(from));
        }

        @Override
        public void flushCopy() throws SQLException {
            write(CopyIn::flushCopy);
        }

        @Override
        public long endCopy() throws SQLException {
            write(CopyIn::endCopy);
            return getHandledRowCount();
        }

        /** If a write is refused, the driver would keep the connection for the copy, and a close would commit part. */
        private void write(SqlConsumer<CopyIn> call) throws SQLException {
            try {
                guard.<CopyIn, @Nullable Void>call(CallKind.READ, madeUnder, delegate, call);
            } catch (SQLException failure) {
                if (failure.getCause() instanceof TaskCancelledException && isActive()) {
                    cancelCopy();
                }
                throw failure;
            }
        }

        @Override
        public void cancelCopy() throws SQLException {
            if (JdbcTimeouts.cancellationOf(Caller.current()) instanceof Cancellation cut && !cut.equals(madeUnder)) {
                guard.noteCancelledStatement();
            }
            super.cancelCopy();
        }
    }

    private static final class Out extends PostgresCopy<CopyOut> implements CopyOut {

        Out(CopyOut delegate, DriverCalls guard, @Nullable Cancellation madeUnder) {
            super(delegate, guard, madeUnder);
        }

        @Override
        public byte @Nullable [] readFromCopy() throws SQLException {
            return readFromCopy(true);
        }

        /** If a read is refused, the driver would leave the rest of the rows in the socket, for the next statement. */
        @Override
        public byte @Nullable [] readFromCopy(boolean block) throws SQLException {
            try {
                return guard.<CopyOut, byte @Nullable []>call(
                        CallKind.READ, madeUnder, delegate, rows -> rows.readFromCopy(block));
            } catch (SQLException failure) {
                if (failure.getCause() instanceof TaskCancelledException) {
                    guard.call(CallKind.OPEN_OR_CLOSE, null, delegate, Out::drain);
                }
                throw failure;
            }
        }

        private static boolean drain(CopyOut rows) throws SQLException {
            while (rows.readFromCopy() != null) {
                // The cancel ends this, with the server's error.
            }
            return true;
        }
    }
}
