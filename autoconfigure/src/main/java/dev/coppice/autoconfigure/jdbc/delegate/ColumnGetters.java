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
import java.sql.Ref;
import java.sql.ResultSet;
import java.sql.RowId;
import java.sql.SQLException;
import java.sql.SQLXML;
import java.sql.Time;
import java.sql.Timestamp;
import java.util.Calendar;
import org.jspecify.annotations.Nullable;

/** Passes on the reads of the current row, apart from {@code getObject}, which may open a cursor. */
public interface ColumnGetters extends ResultSet {

    ResultSet delegate();

    @Override
    default @Nullable String getString(int column) throws SQLException {
        return delegate().getString(column);
    }

    @Override
    default boolean getBoolean(int column) throws SQLException {
        return delegate().getBoolean(column);
    }

    @Override
    default byte getByte(int column) throws SQLException {
        return delegate().getByte(column);
    }

    @Override
    default short getShort(int column) throws SQLException {
        return delegate().getShort(column);
    }

    @Override
    default int getInt(int column) throws SQLException {
        return delegate().getInt(column);
    }

    @Override
    default long getLong(int column) throws SQLException {
        return delegate().getLong(column);
    }

    @Override
    default float getFloat(int column) throws SQLException {
        return delegate().getFloat(column);
    }

    @Override
    default double getDouble(int column) throws SQLException {
        return delegate().getDouble(column);
    }

    @Override
    @Deprecated
    default @Nullable BigDecimal getBigDecimal(int column, int scale) throws SQLException {
        return delegate().getBigDecimal(column, scale);
    }

    @Override
    default byte @Nullable [] getBytes(int column) throws SQLException {
        return delegate().getBytes(column);
    }

    @Override
    default @Nullable Date getDate(int column) throws SQLException {
        return delegate().getDate(column);
    }

    @Override
    default @Nullable Time getTime(int column) throws SQLException {
        return delegate().getTime(column);
    }

    @Override
    default @Nullable Timestamp getTimestamp(int column) throws SQLException {
        return delegate().getTimestamp(column);
    }

    @Override
    default @Nullable InputStream getAsciiStream(int column) throws SQLException {
        return delegate().getAsciiStream(column);
    }

    @Override
    @Deprecated
    default @Nullable InputStream getUnicodeStream(int column) throws SQLException {
        return delegate().getUnicodeStream(column);
    }

    @Override
    default @Nullable InputStream getBinaryStream(int column) throws SQLException {
        return delegate().getBinaryStream(column);
    }

    @Override
    default @Nullable String getString(String label) throws SQLException {
        return delegate().getString(label);
    }

    @Override
    default boolean getBoolean(String label) throws SQLException {
        return delegate().getBoolean(label);
    }

    @Override
    default byte getByte(String label) throws SQLException {
        return delegate().getByte(label);
    }

    @Override
    default short getShort(String label) throws SQLException {
        return delegate().getShort(label);
    }

    @Override
    default int getInt(String label) throws SQLException {
        return delegate().getInt(label);
    }

    @Override
    default long getLong(String label) throws SQLException {
        return delegate().getLong(label);
    }

    @Override
    default float getFloat(String label) throws SQLException {
        return delegate().getFloat(label);
    }

    @Override
    default double getDouble(String label) throws SQLException {
        return delegate().getDouble(label);
    }

    @Override
    @Deprecated
    default @Nullable BigDecimal getBigDecimal(String label, int scale) throws SQLException {
        return delegate().getBigDecimal(label, scale);
    }

    @Override
    default byte @Nullable [] getBytes(String label) throws SQLException {
        return delegate().getBytes(label);
    }

    @Override
    default @Nullable Date getDate(String label) throws SQLException {
        return delegate().getDate(label);
    }

    @Override
    default @Nullable Time getTime(String label) throws SQLException {
        return delegate().getTime(label);
    }

    @Override
    default @Nullable Timestamp getTimestamp(String label) throws SQLException {
        return delegate().getTimestamp(label);
    }

    @Override
    default @Nullable InputStream getAsciiStream(String label) throws SQLException {
        return delegate().getAsciiStream(label);
    }

    @Override
    @Deprecated
    default @Nullable InputStream getUnicodeStream(String label) throws SQLException {
        return delegate().getUnicodeStream(label);
    }

    @Override
    default @Nullable InputStream getBinaryStream(String label) throws SQLException {
        return delegate().getBinaryStream(label);
    }

    @Override
    default @Nullable Reader getCharacterStream(int column) throws SQLException {
        return delegate().getCharacterStream(column);
    }

    @Override
    default @Nullable Reader getCharacterStream(String label) throws SQLException {
        return delegate().getCharacterStream(label);
    }

    @Override
    default @Nullable BigDecimal getBigDecimal(int column) throws SQLException {
        return delegate().getBigDecimal(column);
    }

    @Override
    default @Nullable BigDecimal getBigDecimal(String label) throws SQLException {
        return delegate().getBigDecimal(label);
    }

    @Override
    default @Nullable Ref getRef(int column) throws SQLException {
        return delegate().getRef(column);
    }

    @Override
    default @Nullable Blob getBlob(int column) throws SQLException {
        return delegate().getBlob(column);
    }

    @Override
    default @Nullable Clob getClob(int column) throws SQLException {
        return delegate().getClob(column);
    }

    @Override
    default @Nullable Array getArray(int column) throws SQLException {
        return delegate().getArray(column);
    }

    @Override
    default @Nullable Ref getRef(String label) throws SQLException {
        return delegate().getRef(label);
    }

    @Override
    default @Nullable Blob getBlob(String label) throws SQLException {
        return delegate().getBlob(label);
    }

    @Override
    default @Nullable Clob getClob(String label) throws SQLException {
        return delegate().getClob(label);
    }

    @Override
    default @Nullable Array getArray(String label) throws SQLException {
        return delegate().getArray(label);
    }

    @Override
    default @Nullable Date getDate(int column, Calendar calendar) throws SQLException {
        return delegate().getDate(column, calendar);
    }

    @Override
    default @Nullable Date getDate(String label, Calendar calendar) throws SQLException {
        return delegate().getDate(label, calendar);
    }

    @Override
    default @Nullable Time getTime(int column, Calendar calendar) throws SQLException {
        return delegate().getTime(column, calendar);
    }

    @Override
    default @Nullable Time getTime(String label, Calendar calendar) throws SQLException {
        return delegate().getTime(label, calendar);
    }

    @Override
    default @Nullable Timestamp getTimestamp(int column, Calendar calendar) throws SQLException {
        return delegate().getTimestamp(column, calendar);
    }

    @Override
    default @Nullable Timestamp getTimestamp(String label, Calendar calendar) throws SQLException {
        return delegate().getTimestamp(label, calendar);
    }

    @Override
    default @Nullable URL getURL(int column) throws SQLException {
        return delegate().getURL(column);
    }

    @Override
    default @Nullable URL getURL(String label) throws SQLException {
        return delegate().getURL(label);
    }

    @Override
    default @Nullable RowId getRowId(int column) throws SQLException {
        return delegate().getRowId(column);
    }

    @Override
    default @Nullable RowId getRowId(String label) throws SQLException {
        return delegate().getRowId(label);
    }

    @Override
    default @Nullable NClob getNClob(int column) throws SQLException {
        return delegate().getNClob(column);
    }

    @Override
    default @Nullable NClob getNClob(String label) throws SQLException {
        return delegate().getNClob(label);
    }

    @Override
    default @Nullable SQLXML getSQLXML(int column) throws SQLException {
        return delegate().getSQLXML(column);
    }

    @Override
    default @Nullable SQLXML getSQLXML(String label) throws SQLException {
        return delegate().getSQLXML(label);
    }

    @Override
    default @Nullable String getNString(int column) throws SQLException {
        return delegate().getNString(column);
    }

    @Override
    default @Nullable String getNString(String label) throws SQLException {
        return delegate().getNString(label);
    }

    @Override
    default @Nullable Reader getNCharacterStream(int column) throws SQLException {
        return delegate().getNCharacterStream(column);
    }

    @Override
    default @Nullable Reader getNCharacterStream(String label) throws SQLException {
        return delegate().getNCharacterStream(label);
    }
}
