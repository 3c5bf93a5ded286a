// A NumPy file of floats.

export function npy(values, shape = `${values.length},`, fortran = 'False') {
  const header = `{'descr': '<f8', 'fortran_order': ${fortran}, 'shape': (${shape}), }`.padEnd(118);
  return Buffer.concat([
    Buffer.from(`\x93NUMPY\x01\x00\x76\x00${header}`, 'latin1'),
    Buffer.from(new Float64Array(values).buffer),
  ]);
}
