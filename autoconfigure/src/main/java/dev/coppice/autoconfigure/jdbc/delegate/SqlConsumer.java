package dev.coppice.autoconfigure.jdbc.delegate;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A {@link SqlFunction} with no result. */
@FunctionalInterface
public interface SqlConsumer<D> extends SqlFunction<D, @Nullable Void> {

    void accept(D delegate) throws SQLException;

    @Override
    default @Nullable Void apply(D delegate) throws SQLException {
        accept(delegate);
        return null;
    }
}
