package dev.coppice.autoconfigure.jdbc.delegate;

import java.io.InputStream;
import java.io.Reader;
import java.math.BigDecimal;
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
import org.jspecify.annotations.Nullable;

/** Passes on the typed changes to the current row, which stay in memory until the row is written. */
public interface ColumnUpdaters extends ResultSet {

    ResultSet delegate();

    @Override
    default void updateNull(int column) throws SQLException {
        delegate().updateNull(column);
    }

    @Override
    default void updateBoolean(int column, boolean value) throws SQLException {
        delegate().updateBoolean(column, value);
    }

    @Override
    default void updateByte(int column, byte value) throws SQLException {
        delegate().updateByte(column, value);
    }

    @Override
    default void updateShort(int column, short value) throws SQLException {
        delegate().updateShort(column, value);
    }

    @Override
    default void updateInt(int column, int value) throws SQLException {
        delegate().updateInt(column, value);
    }

    @Override
    default void updateLong(int column, long value) throws SQLException {
        delegate().updateLong(column, value);
    }

    @Override
    default void updateFloat(int column, float value) throws SQLException {
        delegate().updateFloat(column, value);
    }

    @Override
    default void updateDouble(int column, double value) throws SQLException {
        delegate().updateDouble(column, value);
    }

    @Override
    default void updateBigDecimal(int column, @Nullable BigDecimal value) throws SQLException {
        delegate().updateBigDecimal(column, value);
    }

    @Override
    default void updateString(int column, @Nullable String value) throws SQLException {
        delegate().updateString(column, value);
    }

    @Override
    default void updateBytes(int column, byte @Nullable [] value) throws SQLException {
        delegate().updateBytes(column, value);
    }

    @Override
    default void updateDate(int column, @Nullable Date value) throws SQLException {
        delegate().updateDate(column, value);
    }

    @Override
    default void updateTime(int column, @Nullable Time value) throws SQLException {
        delegate().updateTime(column, value);
    }

    @Override
    default void updateTimestamp(int column, @Nullable Timestamp value) throws SQLException {
        delegate().updateTimestamp(column, value);
    }

    @Override
    default void updateAsciiStream(int column, @Nullable InputStream value, int length) throws SQLException {
        delegate().updateAsciiStream(column, value, length);
    }

    @Override
    default void updateBinaryStream(int column, @Nullable InputStream value, int length) throws SQLException {
        delegate().updateBinaryStream(column, value, length);
    }

    @Override
    default void updateCharacterStream(int column, @Nullable Reader value, int length) throws SQLException {
        delegate().updateCharacterStream(column, value, length);
    }

    @Override
    default void updateNull(String label) throws SQLException {
        delegate().updateNull(label);
    }

    @Override
    default void updateBoolean(String label, boolean value) throws SQLException {
        delegate().updateBoolean(label, value);
    }

    @Override
    default void updateByte(String label, byte value) throws SQLException {
        delegate().updateByte(label, value);
    }

    @Override
    default void updateShort(String label, short value) throws SQLException {
        delegate().updateShort(label, value);
    }

    @Override
    default void updateInt(String label, int value) throws SQLException {
        delegate().updateInt(label, value);
    }

    @Override
    default void updateLong(String label, long value) throws SQLException {
        delegate().updateLong(label, value);
    }

    @Override
    default void updateFloat(String label, float value) throws SQLException {
        delegate().updateFloat(label, value);
    }

    @Override
    default void updateDouble(String label, double value) throws SQLException {
        delegate().updateDouble(label, value);
    }

    @Override
    default void updateBigDecimal(String label, @Nullable BigDecimal value) throws SQLException {
        delegate().updateBigDecimal(label, value);
    }

    @Override
    default void updateString(String label, @Nullable String value) throws SQLException {
        delegate().updateString(label, value);
    }

    @Override
    default void updateBytes(String label, byte @Nullable [] value) throws SQLException {
        delegate().updateBytes(label, value);
    }

    @Override
    default void updateDate(String label, @Nullable Date value) throws SQLException {
        delegate().updateDate(label, value);
    }

    @Override
    default void updateTime(String label, @Nullable Time value) throws SQLException {
        delegate().updateTime(label, value);
    }

    @Override
    default void updateTimestamp(String label, @Nullable Timestamp value) throws SQLException {
        delegate().updateTimestamp(label, value);
    }

    @Override
    default void updateAsciiStream(String label, @Nullable InputStream value, int length) throws SQLException {
        delegate().updateAsciiStream(label, value, length);
    }

    @Override
    default void updateBinaryStream(String label, @Nullable InputStream value, int length) throws SQLException {
        delegate().updateBinaryStream(label, value, length);
    }

    @Override
    default void updateCharacterStream(String label, @Nullable Reader reader, int length) throws SQLException {
        delegate().updateCharacterStream(label, reader, length);
    }

    @Override
    default void updateRef(int column, @Nullable Ref value) throws SQLException {
        delegate().updateRef(column, value);
    }

    @Override
    default void updateRef(String label, @Nullable Ref value) throws SQLException {
        delegate().updateRef(label, value);
    }

    @Override
    default void updateBlob(int column, @Nullable Blob value) throws SQLException {
        delegate().updateBlob(column, value);
    }

    @Override
    default void updateBlob(String label, @Nullable Blob value) throws SQLException {
        delegate().updateBlob(label, value);
    }

    @Override
    default void updateClob(int column, @Nullable Clob value) throws SQLException {
        delegate().updateClob(column, value);
    }

    @Override
    default void updateClob(String label, @Nullable Clob value) throws SQLException {
        delegate().updateClob(label, value);
    }

    @Override
    default void updateArray(int column, @Nullable Array value) throws SQLException {
        delegate().updateArray(column, value);
    }

    @Override
    default void updateArray(String label, @Nullable Array value) throws SQLException {
        delegate().updateArray(label, value);
    }

    @Override
    default void updateRowId(int column, @Nullable RowId value) throws SQLException {
        delegate().updateRowId(column, value);
    }

    @Override
    default void updateRowId(String label, @Nullable RowId value) throws SQLException {
        delegate().updateRowId(label, value);
    }

    @Override
    default void updateNString(int column, @Nullable String value) throws SQLException {
        delegate().updateNString(column, value);
    }

    @Override
    default void updateNString(String label, @Nullable String value) throws SQLException {
        delegate().updateNString(label, value);
    }

    @Override
    default void updateNClob(int column, @Nullable NClob value) throws SQLException {
        delegate().updateNClob(column, value);
    }

    @Override
    default void updateNClob(String label, @Nullable NClob value) throws SQLException {
        delegate().updateNClob(label, value);
    }

    @Override
    default void updateSQLXML(int column, @Nullable SQLXML value) throws SQLException {
        delegate().updateSQLXML(column, value);
    }

    @Override
    default void updateSQLXML(String label, @Nullable SQLXML value) throws SQLException {
        delegate().updateSQLXML(label, value);
    }

    @Override
    default void updateNCharacterStream(int column, @Nullable Reader value, long length) throws SQLException {
        delegate().updateNCharacterStream(column, value, length);
    }

    @Override
    default void updateNCharacterStream(String label, @Nullable Reader reader, long length) throws SQLException {
        delegate().updateNCharacterStream(label, reader, length);
    }

    @Override
    default void updateAsciiStream(int column, @Nullable InputStream value, long length) throws SQLException {
        delegate().updateAsciiStream(column, value, length);
    }

    @Override
    default void updateBinaryStream(int column, @Nullable InputStream value, long length) throws SQLException {
        delegate().updateBinaryStream(column, value, length);
    }

    @Override
    default void updateCharacterStream(int column, @Nullable Reader value, long length) throws SQLException {
        delegate().updateCharacterStream(column, value, length);
    }

    @Override
    default void updateAsciiStream(String label, @Nullable InputStream value, long length) throws SQLException {
        delegate().updateAsciiStream(label, value, length);
    }

    @Override
    default void updateBinaryStream(String label, @Nullable InputStream value, long length) throws SQLException {
        delegate().updateBinaryStream(label, value, length);
    }

    @Override
    default void updateCharacterStream(String label, @Nullable Reader reader, long length) throws SQLException {
        delegate().updateCharacterStream(label, reader, length);
    }

    @Override
    default void updateBlob(int column, @Nullable InputStream stream, long length) throws SQLException {
        delegate().updateBlob(column, stream, length);
    }

    @Override
    default void updateBlob(String label, @Nullable InputStream stream, long length) throws SQLException {
        delegate().updateBlob(label, stream, length);
    }

    @Override
    default void updateClob(int column, @Nullable Reader reader, long length) throws SQLException {
        delegate().updateClob(column, reader, length);
    }

    @Override
    default void updateClob(String label, @Nullable Reader reader, long length) throws SQLException {
        delegate().updateClob(label, reader, length);
    }

    @Override
    default void updateNClob(int column, @Nullable Reader reader, long length) throws SQLException {
        delegate().updateNClob(column, reader, length);
    }

    @Override
    default void updateNClob(String label, @Nullable Reader reader, long length) throws SQLException {
        delegate().updateNClob(label, reader, length);
    }

    @Override
    default void updateNCharacterStream(int column, @Nullable Reader value) throws SQLException {
        delegate().updateNCharacterStream(column, value);
    }

    @Override
    default void updateNCharacterStream(String label, @Nullable Reader reader) throws SQLException {
        delegate().updateNCharacterStream(label, reader);
    }

    @Override
    default void updateAsciiStream(int column, @Nullable InputStream value) throws SQLException {
        delegate().updateAsciiStream(column, value);
    }

    @Override
    default void updateBinaryStream(int column, @Nullable InputStream value) throws SQLException {
        delegate().updateBinaryStream(column, value);
    }

    @Override
    default void updateCharacterStream(int column, @Nullable Reader value) throws SQLException {
        delegate().updateCharacterStream(column, value);
    }

    @Override
    default void updateAsciiStream(String label, @Nullable InputStream value) throws SQLException {
        delegate().updateAsciiStream(label, value);
    }

    @Override
    default void updateBinaryStream(String label, @Nullable InputStream value) throws SQLException {
        delegate().updateBinaryStream(label, value);
    }

    @Override
    default void updateCharacterStream(String label, @Nullable Reader reader) throws SQLException {
        delegate().updateCharacterStream(label, reader);
    }

    @Override
    default void updateBlob(int column, @Nullable InputStream stream) throws SQLException {
        delegate().updateBlob(column, stream);
    }

    @Override
    default void updateBlob(String label, @Nullable InputStream stream) throws SQLException {
        delegate().updateBlob(label, stream);
    }

    @Override
    default void updateClob(int column, @Nullable Reader reader) throws SQLException {
        delegate().updateClob(column, reader);
    }

    @Override
    default void updateClob(String label, @Nullable Reader reader) throws SQLException {
        delegate().updateClob(label, reader);
    }

    @Override
    default void updateNClob(int column, @Nullable Reader reader) throws SQLException {
        delegate().updateNClob(column, reader);
    }

    @Override
    default void updateNClob(String label, @Nullable Reader reader) throws SQLException {
        delegate().updateNClob(label, reader);
    }
}
