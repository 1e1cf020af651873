package dev.coppice.autoconfigure.jdbc;

import dev.coppice.spi.Caller;
import java.lang.reflect.Method;
import java.math.BigDecimal;
import java.sql.Date;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Time;
import java.sql.Timestamp;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A short way past the guard, for a result whose rows the driver holds in memory. Reading those can neither wait nor be
 * harmed by an interrupt, and through a reflective proxy it takes twice as long. {@link QuickRowsClass} writes the
 * other methods, which call the {@link #driver} or the {@link #guard}. It is public so that reflection can call these.
 */
public abstract class QuickRows implements ResultSet {

    private static final Set<Class<?>> PLAIN_VALUES = Set.of(
            boolean.class, byte.class, short.class, int.class, long.class, float.class, double.class, String.class,
            BigDecimal.class, byte[].class, Date.class, Time.class, Timestamp.class, ResultSetMetaData.class);

    private final ResultSet rows;
    private final GuardedChild guard;
    private int batch;

    QuickRows(ResultSet rows, GuardedChild guard, int batch) {
        this.rows = rows;
        this.guard = guard;
        this.batch = batch;
    }

    /** Whether it only reads what is in memory. {@code getObject} may ask the server for a type or a cursor. */
    static boolean goesStraightToTheDriver(Method method) {
        return method.getDeclaringClass() == ResultSet.class && PLAIN_VALUES.contains(method.getReturnType())
                && (method.getName().startsWith("get") || method.getName().equals("wasNull")
                        || method.getName().equals("findColumn"));
    }

    final ResultSet driver() {
        return rows;
    }

    final ResultSet guard() {
        return (ResultSet) guard.proxy();
    }

    /** The guard also ends the reading of a caller that is cancelled. */
    @Override
    public final boolean next() throws SQLException {
        boolean inMemory = batch == Driver.ONE_BATCH || (batch != Driver.NO_BATCH && rows.getRow() % batch != 0);
        return (inMemory && Guarded.cancellationOf(Caller.current()) == null ? rows : guard()).next();
    }

    @Override
    public final void setFetchSize(int size) throws SQLException {
        if (batch != Driver.ONE_BATCH && size != batch) {
            batch = Driver.NO_BATCH;
        }
        guard().setFetchSize(size);
    }

    @Override
    public final boolean equals(@Nullable Object other) {
        return rows.equals(other instanceof QuickRows quick ? quick.rows : other);
    }

    @Override
    public final int hashCode() {
        return rows.hashCode();
    }

    @Override
    public final String toString() {
        return rows.toString();
    }
}
