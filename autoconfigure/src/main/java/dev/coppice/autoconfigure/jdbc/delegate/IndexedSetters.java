package dev.coppice.autoconfigure.jdbc.delegate;

import java.io.InputStream;
import java.io.Reader;
import java.math.BigDecimal;
import java.net.URL;
import java.sql.Array;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.Date;
import java.sql.NClob;
import java.sql.PreparedStatement;
import java.sql.Ref;
import java.sql.RowId;
import java.sql.SQLException;
import java.sql.SQLType;
import java.sql.SQLXML;
import java.sql.Time;
import java.sql.Timestamp;
import java.util.Calendar;
import org.jspecify.annotations.Nullable;

/** Passes on the parameters of a prepared statement, and reports their values. */
public interface IndexedSetters extends PreparedStatement {

    PreparedStatement delegate();

    void noteParameter(@Nullable Object value);

    /** Sets a value that the driver may write to the server at once. */
    void send(SqlConsumer<PreparedStatement> call) throws SQLException;

    @Override
    default void setNull(int index, int sqlType) throws SQLException {
        delegate().setNull(index, sqlType);
        noteParameter(null);
    }

    @Override
    default void setBoolean(int index, boolean value) throws SQLException {
        delegate().setBoolean(index, value);
        noteParameter(value);
    }

    @Override
    default void setByte(int index, byte value) throws SQLException {
        delegate().setByte(index, value);
        noteParameter(value);
    }

    @Override
    default void setShort(int index, short value) throws SQLException {
        delegate().setShort(index, value);
        noteParameter(value);
    }

    @Override
    default void setInt(int index, int value) throws SQLException {
        delegate().setInt(index, value);
        noteParameter(value);
    }

    @Override
    default void setLong(int index, long value) throws SQLException {
        delegate().setLong(index, value);
        noteParameter(value);
    }

    @Override
    default void setFloat(int index, float value) throws SQLException {
        delegate().setFloat(index, value);
        noteParameter(value);
    }

    @Override
    default void setDouble(int index, double value) throws SQLException {
        delegate().setDouble(index, value);
        noteParameter(value);
    }

    @Override
    default void setBigDecimal(int index, @Nullable BigDecimal value) throws SQLException {
        delegate().setBigDecimal(index, value);
        noteParameter(value);
    }

    @Override
    default void setString(int index, @Nullable String value) throws SQLException {
        delegate().setString(index, value);
        noteParameter(value);
    }

    @Override
    default void setBytes(int index, byte @Nullable [] value) throws SQLException {
        delegate().setBytes(index, value);
        noteParameter(value);
    }

    @Override
    default void setDate(int index, @Nullable Date value) throws SQLException {
        delegate().setDate(index, value);
        noteParameter(value);
    }

    @Override
    default void setTime(int index, @Nullable Time value) throws SQLException {
        delegate().setTime(index, value);
        noteParameter(value);
    }

    @Override
    default void setTimestamp(int index, @Nullable Timestamp value) throws SQLException {
        delegate().setTimestamp(index, value);
        noteParameter(value);
    }

    @Override
    default void setAsciiStream(int index, @Nullable InputStream value, int length) throws SQLException {
        delegate().setAsciiStream(index, value, length);
        noteParameter(value);
    }

    @Override
    @Deprecated
    default void setUnicodeStream(int index, @Nullable InputStream value, int length) throws SQLException {
        delegate().setUnicodeStream(index, value, length);
        noteParameter(value);
    }

    @Override
    default void setBinaryStream(int index, @Nullable InputStream value, int length) throws SQLException {
        delegate().setBinaryStream(index, value, length);
        noteParameter(value);
    }

    @Override
    default void clearParameters() throws SQLException {
        delegate().clearParameters();
    }

    @Override
    default void setObject(int index, @Nullable Object value, int sqlType) throws SQLException {
        delegate().setObject(index, value, sqlType);
        noteParameter(value);
    }

    @Override
    default void setObject(int index, @Nullable Object value) throws SQLException {
        delegate().setObject(index, value);
        noteParameter(value);
    }

    @Override
    default void setCharacterStream(int index, @Nullable Reader reader, int length) throws SQLException {
        delegate().setCharacterStream(index, reader, length);
        noteParameter(reader);
    }

    @Override
    default void setRef(int index, @Nullable Ref value) throws SQLException {
        delegate().setRef(index, value);
        noteParameter(value);
    }

    @Override
    default void setBlob(int index, @Nullable Blob value) throws SQLException {
        send(statement -> statement.setBlob(index, value));
        noteParameter(value);
    }

    @Override
    default void setClob(int index, @Nullable Clob value) throws SQLException {
        send(statement -> statement.setClob(index, value));
        noteParameter(value);
    }

    @Override
    default void setArray(int index, @Nullable Array value) throws SQLException {
        send(statement -> statement.setArray(index, value));
        noteParameter(value);
    }

    @Override
    default void setDate(int index, @Nullable Date value, Calendar calendar) throws SQLException {
        delegate().setDate(index, value, calendar);
        noteParameter(value);
    }

    @Override
    default void setTime(int index, @Nullable Time value, Calendar calendar) throws SQLException {
        delegate().setTime(index, value, calendar);
        noteParameter(value);
    }

    @Override
    default void setTimestamp(int index, @Nullable Timestamp value, Calendar calendar) throws SQLException {
        delegate().setTimestamp(index, value, calendar);
        noteParameter(value);
    }

    @Override
    default void setNull(int index, int sqlType, String typeName) throws SQLException {
        delegate().setNull(index, sqlType, typeName);
        noteParameter(null);
    }

    @Override
    default void setURL(int index, @Nullable URL value) throws SQLException {
        delegate().setURL(index, value);
        noteParameter(value);
    }

    @Override
    default void setRowId(int index, @Nullable RowId value) throws SQLException {
        delegate().setRowId(index, value);
        noteParameter(value);
    }

    @Override
    default void setNString(int index, @Nullable String value) throws SQLException {
        delegate().setNString(index, value);
        noteParameter(value);
    }

    @Override
    default void setNCharacterStream(int index, @Nullable Reader value, long length) throws SQLException {
        delegate().setNCharacterStream(index, value, length);
        noteParameter(value);
    }

    @Override
    default void setNClob(int index, @Nullable NClob value) throws SQLException {
        send(statement -> statement.setNClob(index, value));
        noteParameter(value);
    }

    @Override
    default void setClob(int index, @Nullable Reader reader, long length) throws SQLException {
        send(statement -> statement.setClob(index, reader, length));
        noteParameter(reader);
    }

    @Override
    default void setBlob(int index, @Nullable InputStream stream, long length) throws SQLException {
        send(statement -> statement.setBlob(index, stream, length));
        noteParameter(stream);
    }

    @Override
    default void setNClob(int index, @Nullable Reader reader, long length) throws SQLException {
        send(statement -> statement.setNClob(index, reader, length));
        noteParameter(reader);
    }

    @Override
    default void setSQLXML(int index, @Nullable SQLXML value) throws SQLException {
        delegate().setSQLXML(index, value);
        noteParameter(value);
    }

    @Override
    default void setObject(int index, @Nullable Object value, int sqlType, int scale) throws SQLException {
        delegate().setObject(index, value, sqlType, scale);
        noteParameter(value);
    }

    @Override
    default void setAsciiStream(int index, @Nullable InputStream value, long length) throws SQLException {
        delegate().setAsciiStream(index, value, length);
        noteParameter(value);
    }

    @Override
    default void setBinaryStream(int index, @Nullable InputStream value, long length) throws SQLException {
        delegate().setBinaryStream(index, value, length);
        noteParameter(value);
    }

    @Override
    default void setCharacterStream(int index, @Nullable Reader reader, long length) throws SQLException {
        delegate().setCharacterStream(index, reader, length);
        noteParameter(reader);
    }

    @Override
    default void setAsciiStream(int index, @Nullable InputStream value) throws SQLException {
        delegate().setAsciiStream(index, value);
        noteParameter(value);
    }

    @Override
    default void setBinaryStream(int index, @Nullable InputStream value) throws SQLException {
        delegate().setBinaryStream(index, value);
        noteParameter(value);
    }

    @Override
    default void setCharacterStream(int index, @Nullable Reader reader) throws SQLException {
        delegate().setCharacterStream(index, reader);
        noteParameter(reader);
    }

    @Override
    default void setNCharacterStream(int index, @Nullable Reader value) throws SQLException {
        delegate().setNCharacterStream(index, value);
        noteParameter(value);
    }

    @Override
    default void setClob(int index, @Nullable Reader reader) throws SQLException {
        send(statement -> statement.setClob(index, reader));
        noteParameter(reader);
    }

    @Override
    default void setBlob(int index, @Nullable InputStream stream) throws SQLException {
        send(statement -> statement.setBlob(index, stream));
        noteParameter(stream);
    }

    @Override
    default void setNClob(int index, @Nullable Reader reader) throws SQLException {
        send(statement -> statement.setNClob(index, reader));
        noteParameter(reader);
    }

    @Override
    default void setObject(int index, @Nullable Object value, SQLType sqlType, int scale) throws SQLException {
        delegate().setObject(index, value, sqlType, scale);
        noteParameter(value);
    }

    @Override
    default void setObject(int index, @Nullable Object value, SQLType sqlType) throws SQLException {
        delegate().setObject(index, value, sqlType);
        noteParameter(value);
    }
}
