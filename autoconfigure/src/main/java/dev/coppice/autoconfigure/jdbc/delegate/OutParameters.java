package dev.coppice.autoconfigure.jdbc.delegate;

import java.io.Reader;
import java.math.BigDecimal;
import java.net.URL;
import java.sql.Array;
import java.sql.Blob;
import java.sql.CallableStatement;
import java.sql.Clob;
import java.sql.Date;
import java.sql.NClob;
import java.sql.Ref;
import java.sql.RowId;
import java.sql.SQLException;
import java.sql.SQLType;
import java.sql.SQLXML;
import java.sql.Time;
import java.sql.Timestamp;
import java.util.Calendar;
import org.jspecify.annotations.Nullable;

/** Passes on the output parameters of a callable statement. */
public interface OutParameters extends CallableStatement {

    CallableStatement delegate();

    @Override
    default void registerOutParameter(int index, int sqlType) throws SQLException {
        delegate().registerOutParameter(index, sqlType);
    }

    @Override
    default void registerOutParameter(int index, int sqlType, int scale) throws SQLException {
        delegate().registerOutParameter(index, sqlType, scale);
    }

    @Override
    default boolean wasNull() throws SQLException {
        return delegate().wasNull();
    }

    @Override
    default @Nullable String getString(int index) throws SQLException {
        return delegate().getString(index);
    }

    @Override
    default boolean getBoolean(int index) throws SQLException {
        return delegate().getBoolean(index);
    }

    @Override
    default byte getByte(int index) throws SQLException {
        return delegate().getByte(index);
    }

    @Override
    default short getShort(int index) throws SQLException {
        return delegate().getShort(index);
    }

    @Override
    default int getInt(int index) throws SQLException {
        return delegate().getInt(index);
    }

    @Override
    default long getLong(int index) throws SQLException {
        return delegate().getLong(index);
    }

    @Override
    default float getFloat(int index) throws SQLException {
        return delegate().getFloat(index);
    }

    @Override
    default double getDouble(int index) throws SQLException {
        return delegate().getDouble(index);
    }

    @Override
    @Deprecated
    default @Nullable BigDecimal getBigDecimal(int index, int scale) throws SQLException {
        return delegate().getBigDecimal(index, scale);
    }

    @Override
    default byte @Nullable [] getBytes(int index) throws SQLException {
        return delegate().getBytes(index);
    }

    @Override
    default @Nullable Date getDate(int index) throws SQLException {
        return delegate().getDate(index);
    }

    @Override
    default @Nullable Time getTime(int index) throws SQLException {
        return delegate().getTime(index);
    }

    @Override
    default @Nullable Timestamp getTimestamp(int index) throws SQLException {
        return delegate().getTimestamp(index);
    }

    @Override
    default @Nullable BigDecimal getBigDecimal(int index) throws SQLException {
        return delegate().getBigDecimal(index);
    }

    @Override
    default @Nullable Ref getRef(int index) throws SQLException {
        return delegate().getRef(index);
    }

    @Override
    default @Nullable Blob getBlob(int index) throws SQLException {
        return delegate().getBlob(index);
    }

    @Override
    default @Nullable Clob getClob(int index) throws SQLException {
        return delegate().getClob(index);
    }

    @Override
    default @Nullable Array getArray(int index) throws SQLException {
        return delegate().getArray(index);
    }

    @Override
    default @Nullable Date getDate(int index, Calendar calendar) throws SQLException {
        return delegate().getDate(index, calendar);
    }

    @Override
    default @Nullable Time getTime(int index, Calendar calendar) throws SQLException {
        return delegate().getTime(index, calendar);
    }

    @Override
    default @Nullable Timestamp getTimestamp(int index, Calendar calendar) throws SQLException {
        return delegate().getTimestamp(index, calendar);
    }

    @Override
    default void registerOutParameter(int index, int sqlType, String typeName) throws SQLException {
        delegate().registerOutParameter(index, sqlType, typeName);
    }

    @Override
    default void registerOutParameter(String name, int sqlType) throws SQLException {
        delegate().registerOutParameter(name, sqlType);
    }

    @Override
    default void registerOutParameter(String name, int sqlType, int scale) throws SQLException {
        delegate().registerOutParameter(name, sqlType, scale);
    }

    @Override
    default void registerOutParameter(String name, int sqlType, String typeName) throws SQLException {
        delegate().registerOutParameter(name, sqlType, typeName);
    }

    @Override
    default @Nullable URL getURL(int index) throws SQLException {
        return delegate().getURL(index);
    }

    @Override
    default @Nullable String getString(String name) throws SQLException {
        return delegate().getString(name);
    }

    @Override
    default boolean getBoolean(String name) throws SQLException {
        return delegate().getBoolean(name);
    }

    @Override
    default byte getByte(String name) throws SQLException {
        return delegate().getByte(name);
    }

    @Override
    default short getShort(String name) throws SQLException {
        return delegate().getShort(name);
    }

    @Override
    default int getInt(String name) throws SQLException {
        return delegate().getInt(name);
    }

    @Override
    default long getLong(String name) throws SQLException {
        return delegate().getLong(name);
    }

    @Override
    default float getFloat(String name) throws SQLException {
        return delegate().getFloat(name);
    }

    @Override
    default double getDouble(String name) throws SQLException {
        return delegate().getDouble(name);
    }

    @Override
    default byte @Nullable [] getBytes(String name) throws SQLException {
        return delegate().getBytes(name);
    }

    @Override
    default @Nullable Date getDate(String name) throws SQLException {
        return delegate().getDate(name);
    }

    @Override
    default @Nullable Time getTime(String name) throws SQLException {
        return delegate().getTime(name);
    }

    @Override
    default @Nullable Timestamp getTimestamp(String name) throws SQLException {
        return delegate().getTimestamp(name);
    }

    @Override
    default @Nullable BigDecimal getBigDecimal(String name) throws SQLException {
        return delegate().getBigDecimal(name);
    }

    @Override
    default @Nullable Ref getRef(String name) throws SQLException {
        return delegate().getRef(name);
    }

    @Override
    default @Nullable Blob getBlob(String name) throws SQLException {
        return delegate().getBlob(name);
    }

    @Override
    default @Nullable Clob getClob(String name) throws SQLException {
        return delegate().getClob(name);
    }

    @Override
    default @Nullable Array getArray(String name) throws SQLException {
        return delegate().getArray(name);
    }

    @Override
    default @Nullable Date getDate(String name, Calendar calendar) throws SQLException {
        return delegate().getDate(name, calendar);
    }

    @Override
    default @Nullable Time getTime(String name, Calendar calendar) throws SQLException {
        return delegate().getTime(name, calendar);
    }

    @Override
    default @Nullable Timestamp getTimestamp(String name, Calendar calendar) throws SQLException {
        return delegate().getTimestamp(name, calendar);
    }

    @Override
    default @Nullable URL getURL(String name) throws SQLException {
        return delegate().getURL(name);
    }

    @Override
    default @Nullable RowId getRowId(int index) throws SQLException {
        return delegate().getRowId(index);
    }

    @Override
    default @Nullable RowId getRowId(String name) throws SQLException {
        return delegate().getRowId(name);
    }

    @Override
    default @Nullable NClob getNClob(int index) throws SQLException {
        return delegate().getNClob(index);
    }

    @Override
    default @Nullable NClob getNClob(String name) throws SQLException {
        return delegate().getNClob(name);
    }

    @Override
    default @Nullable SQLXML getSQLXML(int index) throws SQLException {
        return delegate().getSQLXML(index);
    }

    @Override
    default @Nullable SQLXML getSQLXML(String name) throws SQLException {
        return delegate().getSQLXML(name);
    }

    @Override
    default @Nullable String getNString(int index) throws SQLException {
        return delegate().getNString(index);
    }

    @Override
    default @Nullable String getNString(String name) throws SQLException {
        return delegate().getNString(name);
    }

    @Override
    default @Nullable Reader getNCharacterStream(int index) throws SQLException {
        return delegate().getNCharacterStream(index);
    }

    @Override
    default @Nullable Reader getNCharacterStream(String name) throws SQLException {
        return delegate().getNCharacterStream(name);
    }

    @Override
    default @Nullable Reader getCharacterStream(int index) throws SQLException {
        return delegate().getCharacterStream(index);
    }

    @Override
    default @Nullable Reader getCharacterStream(String name) throws SQLException {
        return delegate().getCharacterStream(name);
    }

    @Override
    default void registerOutParameter(int index, SQLType sqlType) throws SQLException {
        delegate().registerOutParameter(index, sqlType);
    }

    @Override
    default void registerOutParameter(int index, SQLType sqlType, int scale) throws SQLException {
        delegate().registerOutParameter(index, sqlType, scale);
    }

    @Override
    default void registerOutParameter(int index, SQLType sqlType, String typeName) throws SQLException {
        delegate().registerOutParameter(index, sqlType, typeName);
    }

    @Override
    default void registerOutParameter(String name, SQLType sqlType) throws SQLException {
        delegate().registerOutParameter(name, sqlType);
    }

    @Override
    default void registerOutParameter(String name, SQLType sqlType, int scale) throws SQLException {
        delegate().registerOutParameter(name, sqlType, scale);
    }

    @Override
    default void registerOutParameter(String name, SQLType sqlType, String typeName) throws SQLException {
        delegate().registerOutParameter(name, sqlType, typeName);
    }
}
