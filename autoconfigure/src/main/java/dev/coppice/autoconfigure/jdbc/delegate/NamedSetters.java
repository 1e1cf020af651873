package dev.coppice.autoconfigure.jdbc.delegate;

import java.io.InputStream;
import java.io.Reader;
import java.math.BigDecimal;
import java.net.URL;
import java.sql.Blob;
import java.sql.CallableStatement;
import java.sql.Clob;
import java.sql.Date;
import java.sql.NClob;
import java.sql.RowId;
import java.sql.SQLException;
import java.sql.SQLType;
import java.sql.SQLXML;
import java.sql.Time;
import java.sql.Timestamp;
import java.util.Calendar;
import org.jspecify.annotations.Nullable;

/** Passes on the named parameters of a callable statement, and reports their values. */
public interface NamedSetters extends CallableStatement {

    CallableStatement delegate();

    void noteParameter(@Nullable Object value);

    @Override
    default void setURL(String name, @Nullable URL val) throws SQLException {
        delegate().setURL(name, val);
        noteParameter(val);
    }

    @Override
    default void setNull(String name, int sqlType) throws SQLException {
        delegate().setNull(name, sqlType);
        noteParameter(null);
    }

    @Override
    default void setBoolean(String name, boolean value) throws SQLException {
        delegate().setBoolean(name, value);
        noteParameter(value);
    }

    @Override
    default void setByte(String name, byte value) throws SQLException {
        delegate().setByte(name, value);
        noteParameter(value);
    }

    @Override
    default void setShort(String name, short value) throws SQLException {
        delegate().setShort(name, value);
        noteParameter(value);
    }

    @Override
    default void setInt(String name, int value) throws SQLException {
        delegate().setInt(name, value);
        noteParameter(value);
    }

    @Override
    default void setLong(String name, long value) throws SQLException {
        delegate().setLong(name, value);
        noteParameter(value);
    }

    @Override
    default void setFloat(String name, float value) throws SQLException {
        delegate().setFloat(name, value);
        noteParameter(value);
    }

    @Override
    default void setDouble(String name, double value) throws SQLException {
        delegate().setDouble(name, value);
        noteParameter(value);
    }

    @Override
    default void setBigDecimal(String name, @Nullable BigDecimal value) throws SQLException {
        delegate().setBigDecimal(name, value);
        noteParameter(value);
    }

    @Override
    default void setString(String name, @Nullable String value) throws SQLException {
        delegate().setString(name, value);
        noteParameter(value);
    }

    @Override
    default void setBytes(String name, byte @Nullable [] value) throws SQLException {
        delegate().setBytes(name, value);
        noteParameter(value);
    }

    @Override
    default void setDate(String name, @Nullable Date value) throws SQLException {
        delegate().setDate(name, value);
        noteParameter(value);
    }

    @Override
    default void setTime(String name, @Nullable Time value) throws SQLException {
        delegate().setTime(name, value);
        noteParameter(value);
    }

    @Override
    default void setTimestamp(String name, @Nullable Timestamp value) throws SQLException {
        delegate().setTimestamp(name, value);
        noteParameter(value);
    }

    @Override
    default void setAsciiStream(String name, @Nullable InputStream value, int length) throws SQLException {
        delegate().setAsciiStream(name, value, length);
        noteParameter(value);
    }

    @Override
    default void setBinaryStream(String name, @Nullable InputStream value, int length) throws SQLException {
        delegate().setBinaryStream(name, value, length);
        noteParameter(value);
    }

    @Override
    default void setObject(String name, @Nullable Object value, int sqlType, int scale) throws SQLException {
        delegate().setObject(name, value, sqlType, scale);
        noteParameter(value);
    }

    @Override
    default void setObject(String name, @Nullable Object value, int sqlType) throws SQLException {
        delegate().setObject(name, value, sqlType);
        noteParameter(value);
    }

    @Override
    default void setObject(String name, @Nullable Object value) throws SQLException {
        delegate().setObject(name, value);
        noteParameter(value);
    }

    @Override
    default void setCharacterStream(String name, @Nullable Reader reader, int length) throws SQLException {
        delegate().setCharacterStream(name, reader, length);
        noteParameter(reader);
    }

    @Override
    default void setDate(String name, @Nullable Date value, Calendar calendar) throws SQLException {
        delegate().setDate(name, value, calendar);
        noteParameter(value);
    }

    @Override
    default void setTime(String name, @Nullable Time value, Calendar calendar) throws SQLException {
        delegate().setTime(name, value, calendar);
        noteParameter(value);
    }

    @Override
    default void setTimestamp(String name, @Nullable Timestamp value, Calendar calendar) throws SQLException {
        delegate().setTimestamp(name, value, calendar);
        noteParameter(value);
    }

    @Override
    default void setNull(String name, int sqlType, String typeName) throws SQLException {
        delegate().setNull(name, sqlType, typeName);
        noteParameter(null);
    }

    @Override
    default void setRowId(String name, @Nullable RowId value) throws SQLException {
        delegate().setRowId(name, value);
        noteParameter(value);
    }

    @Override
    default void setNString(String name, @Nullable String value) throws SQLException {
        delegate().setNString(name, value);
        noteParameter(value);
    }

    @Override
    default void setNCharacterStream(String name, @Nullable Reader value, long length) throws SQLException {
        delegate().setNCharacterStream(name, value, length);
        noteParameter(value);
    }

    @Override
    default void setNClob(String name, @Nullable NClob value) throws SQLException {
        delegate().setNClob(name, value);
        noteParameter(value);
    }

    @Override
    default void setClob(String name, @Nullable Reader reader, long length) throws SQLException {
        delegate().setClob(name, reader, length);
        noteParameter(reader);
    }

    @Override
    default void setBlob(String name, @Nullable InputStream stream, long length) throws SQLException {
        delegate().setBlob(name, stream, length);
        noteParameter(stream);
    }

    @Override
    default void setNClob(String name, @Nullable Reader reader, long length) throws SQLException {
        delegate().setNClob(name, reader, length);
        noteParameter(reader);
    }

    @Override
    default void setSQLXML(String name, @Nullable SQLXML value) throws SQLException {
        delegate().setSQLXML(name, value);
        noteParameter(value);
    }

    @Override
    default void setBlob(String name, @Nullable Blob value) throws SQLException {
        delegate().setBlob(name, value);
        noteParameter(value);
    }

    @Override
    default void setClob(String name, @Nullable Clob value) throws SQLException {
        delegate().setClob(name, value);
        noteParameter(value);
    }

    @Override
    default void setAsciiStream(String name, @Nullable InputStream value, long length) throws SQLException {
        delegate().setAsciiStream(name, value, length);
        noteParameter(value);
    }

    @Override
    default void setBinaryStream(String name, @Nullable InputStream value, long length) throws SQLException {
        delegate().setBinaryStream(name, value, length);
        noteParameter(value);
    }

    @Override
    default void setCharacterStream(String name, @Nullable Reader reader, long length) throws SQLException {
        delegate().setCharacterStream(name, reader, length);
        noteParameter(reader);
    }

    @Override
    default void setAsciiStream(String name, @Nullable InputStream value) throws SQLException {
        delegate().setAsciiStream(name, value);
        noteParameter(value);
    }

    @Override
    default void setBinaryStream(String name, @Nullable InputStream value) throws SQLException {
        delegate().setBinaryStream(name, value);
        noteParameter(value);
    }

    @Override
    default void setCharacterStream(String name, @Nullable Reader reader) throws SQLException {
        delegate().setCharacterStream(name, reader);
        noteParameter(reader);
    }

    @Override
    default void setNCharacterStream(String name, @Nullable Reader value) throws SQLException {
        delegate().setNCharacterStream(name, value);
        noteParameter(value);
    }

    @Override
    default void setClob(String name, @Nullable Reader reader) throws SQLException {
        delegate().setClob(name, reader);
        noteParameter(reader);
    }

    @Override
    default void setBlob(String name, @Nullable InputStream stream) throws SQLException {
        delegate().setBlob(name, stream);
        noteParameter(stream);
    }

    @Override
    default void setNClob(String name, @Nullable Reader reader) throws SQLException {
        delegate().setNClob(name, reader);
        noteParameter(reader);
    }

    @Override
    default void setObject(String name, @Nullable Object value, SQLType sqlType, int scale) throws SQLException {
        delegate().setObject(name, value, sqlType, scale);
        noteParameter(value);
    }

    @Override
    default void setObject(String name, @Nullable Object value, SQLType sqlType) throws SQLException {
        delegate().setObject(name, value, sqlType);
        noteParameter(value);
    }
}
