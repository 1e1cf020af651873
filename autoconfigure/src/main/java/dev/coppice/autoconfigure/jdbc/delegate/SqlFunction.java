package dev.coppice.autoconfigure.jdbc.delegate;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A call of a driver's object. One that takes no argument is a method reference, and so allocates nothing. */
@FunctionalInterface
public interface SqlFunction<D, T extends @Nullable Object> {

    T apply(D delegate) throws SQLException;
}
