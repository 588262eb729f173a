PIXEL_KERNEL void fill(Position at, OUTPUT(target), long4 numbers) {
    write_long(target, numbers);
}
