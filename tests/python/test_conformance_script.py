import lzma
import shutil


def test_a_manifest(root, shared, type_in):
    assert "48 of 48 cases pass" in type_in(f"{root}/scripts/conformance {shared}/data/conformance --pelwave pelwave")


def test_a_checkout_with_lists_of_tests(root, shared, type_in, tmp_path):
    (tmp_path / "tests").mkdir()
    data, given = tmp_path / "conformance_data", shared / "data/conformance"
    (data / "references").mkdir(parents=True)
    shutil.copy(given / "part1/p0_04.j2k", data)
    (data / "references/green.pgx").write_bytes(lzma.decompress((given / "ref/c1p0_04-1.pgx.xz").read_bytes()))
    command = f"{root}/scripts/conformance . --pelwave pelwave"
    assert "no conformance cases" in type_in(command, status=1)

    def list_tests(limits):
        lines = [f"dec -i D/{name}.j2k -o {name}.pgx\nimgcmp {name}_01.pgx D/green.pgx {limits}\n" for name in names]
        (tmp_path / "tests/part1_some.cmake").write_text("".join(lines))

    names = ["p0_04", "absent"]
    list_tests("4 0.626")
    assert "skipped absent.j2k: absent.j2k is missing\n1 of 1 cases pass" in type_in(command)
    list_tests("4 0.01")
    assert "FAILED  p0_04.j2k: component 1" in type_in(command, status=1)
