package dev.coppice.autoconfigure.jdbc.delegate;

import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLType;
import java.sql.SQLWarning;
import org.jspecify.annotations.Nullable;

/** Passes on the calls that do not reach the server, and sends the others through {@link #fetch} or {@link #write}. */
public interface DelegatingResultSet extends ColumnGetters, ColumnUpdaters {

    @Override
    ResultSet delegate();

    <T extends @Nullable Object> T fetch(SqlFunction<ResultSet, T> call) throws SQLException;

    void write(SqlConsumer<ResultSet> call) throws SQLException;

    private void move(SqlConsumer<ResultSet> call) throws SQLException {
        this.<@Nullable Void>fetch(call);
    }

    @Override
    default boolean wasNull() throws SQLException {
        return delegate().wasNull();
    }

    @Override
    default @Nullable SQLWarning getWarnings() throws SQLException {
        return delegate().getWarnings();
    }

    @Override
    default void clearWarnings() throws SQLException {
        delegate().clearWarnings();
    }

    @Override
    default String getCursorName() throws SQLException {
        return delegate().getCursorName();
    }

    @Override
    default ResultSetMetaData getMetaData() throws SQLException {
        return delegate().getMetaData();
    }

    @Override
    default int findColumn(String label) throws SQLException {
        return delegate().findColumn(label);
    }

    @Override
    default boolean isBeforeFirst() throws SQLException {
        return delegate().isBeforeFirst();
    }

    @Override
    default boolean isAfterLast() throws SQLException {
        return delegate().isAfterLast();
    }

    @Override
    default boolean isFirst() throws SQLException {
        return delegate().isFirst();
    }

    @Override
    default boolean isLast() throws SQLException {
        return fetch(ResultSet::isLast);
    }

    @Override
    default void beforeFirst() throws SQLException {
        move(ResultSet::beforeFirst);
    }

    @Override
    default void afterLast() throws SQLException {
        move(ResultSet::afterLast);
    }

    @Override
    default boolean first() throws SQLException {
        return fetch(ResultSet::first);
    }

    @Override
    default boolean last() throws SQLException {
        return fetch(ResultSet::last);
    }

    @Override
    default int getRow() throws SQLException {
        return delegate().getRow();
    }

    @Override
    default boolean absolute(int row) throws SQLException {
        return fetch(rows -> rows.absolute(row));
    }

    @Override
    default boolean relative(int count) throws SQLException {
        return fetch(rows -> rows.relative(count));
    }

    @Override
    default boolean previous() throws SQLException {
        return fetch(ResultSet::previous);
    }

    @Override
    default void setFetchDirection(int direction) throws SQLException {
        delegate().setFetchDirection(direction);
    }

    @Override
    default int getFetchDirection() throws SQLException {
        return delegate().getFetchDirection();
    }

    @Override
    default int getFetchSize() throws SQLException {
        return delegate().getFetchSize();
    }

    @Override
    default int getType() throws SQLException {
        return delegate().getType();
    }

    @Override
    default int getConcurrency() throws SQLException {
        return delegate().getConcurrency();
    }

    @Override
    default boolean rowUpdated() throws SQLException {
        return delegate().rowUpdated();
    }

    @Override
    default boolean rowInserted() throws SQLException {
        return delegate().rowInserted();
    }

    @Override
    default boolean rowDeleted() throws SQLException {
        return delegate().rowDeleted();
    }

    @Override
    default void updateObject(int column, @Nullable Object value, int scale) throws SQLException {
        delegate().updateObject(column, value, scale);
    }

    @Override
    default void updateObject(int column, @Nullable Object value) throws SQLException {
        delegate().updateObject(column, value);
    }

    @Override
    default void updateObject(String label, @Nullable Object value, int scale) throws SQLException {
        delegate().updateObject(label, value, scale);
    }

    @Override
    default void updateObject(String label, @Nullable Object value) throws SQLException {
        delegate().updateObject(label, value);
    }

    @Override
    default void insertRow() throws SQLException {
        write(ResultSet::insertRow);
    }

    @Override
    default void updateRow() throws SQLException {
        write(ResultSet::updateRow);
    }

    @Override
    default void deleteRow() throws SQLException {
        write(ResultSet::deleteRow);
    }

    @Override
    default void refreshRow() throws SQLException {
        move(ResultSet::refreshRow);
    }

    @Override
    default void cancelRowUpdates() throws SQLException {
        delegate().cancelRowUpdates();
    }

    @Override
    default void moveToInsertRow() throws SQLException {
        move(ResultSet::moveToInsertRow);
    }

    @Override
    default void moveToCurrentRow() throws SQLException {
        delegate().moveToCurrentRow();
    }

    @Override
    default int getHoldability() throws SQLException {
        return delegate().getHoldability();
    }

    @Override
    default boolean isClosed() throws SQLException {
        return delegate().isClosed();
    }

    @Override
    default void updateObject(int column, @Nullable Object value, SQLType sqlType, int scale) throws SQLException {
        delegate().updateObject(column, value, sqlType, scale);
    }

    @Override
    default void updateObject(String label, @Nullable Object value, SQLType sqlType, int scale) throws SQLException {
        delegate().updateObject(label, value, sqlType, scale);
    }

    @Override
    default void updateObject(int column, @Nullable Object value, SQLType sqlType) throws SQLException {
        delegate().updateObject(column, value, sqlType);
    }

    @Override
    default void updateObject(String label, @Nullable Object value, SQLType sqlType) throws SQLException {
        delegate().updateObject(label, value, sqlType);
    }

    @Override
    default <T> T unwrap(Class<T> type) throws SQLException {
        return delegate().unwrap(type);
    }

    @Override
    default boolean isWrapperFor(Class<?> type) throws SQLException {
        return delegate().isWrapperFor(type);
    }
}
