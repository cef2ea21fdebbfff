"""Writes the Parquet files in this folder. It needs pyarrow."""
import datetime as dt
import decimal

import pyarrow as pa
import pyarrow.parquet as pq

noon = dt.datetime(1970, 1, 2, 12)
types = pa.table({
    "double": [0.1, None, float("nan"), -2.0],
    "float": pa.array([0.5, 1, 2, 3], pa.float32()),
    "small": pa.array([-1, 2, 2, 2], pa.int8()),
    "unsigned": pa.array([4_000_000_000, 1, 1, 1], pa.uint32()),
    "price": [decimal.Decimal("1.25")] * 4,
    "tags": [[1], [], None, [2, 3]],
    "day": [noon.date()] * 4,
    "local": [noon] * 4,
    "instant": pa.array([noon] * 4, pa.timestamp("ns", "UTC")),
    "time": [dt.time(0, 1, 30)] * 4,
    "flag": [True, False, None, True],
    "town": pa.array(["Zürich", "Oslo", None, "Oslo"]).dictionary_encode(),
    "id": [2**53 + 1, 2, 3, 4],
    "target": [3, 5, 5, 3],
})
pq.write_table(types, "types.parquet", store_schema=False, write_statistics=False)
pq.write_table(types.select(["local", "target"]), "int96.parquet", store_schema=False, use_deprecated_int96_timestamps=True)

rows = range(300)
plain = pa.table({"Sepal.Length": [row % 7 / 4 for row in rows], "target": ["ab"[row % 7 // 4] for row in rows]})
for codec in ["snappy", "zstd", "lz4", "gzip", "none", "brotli"]:
    pq.write_table(plain, codec + ".parquet", compression=codec, row_group_size=160, store_schema=False, write_statistics=False)
