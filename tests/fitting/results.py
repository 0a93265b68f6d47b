def leaves(data, path=""):
    if not isinstance(data, dict | list):
        return {path: data}
    items = data.items() if isinstance(data, dict) else enumerate(data)
    return {at: leaf for key, item in items for at, leaf in leaves(item, f"{path}/{key}").items()}


def assert_same(found, expected, tolerance):
    """Two JSON results have the same text, and numbers within a tolerance, relative above 1."""
    found, expected = leaves(found), leaves(expected)
    numbers = [at for at, value in found.items() if isinstance(value, float)]
    assert found | dict.fromkeys(numbers) == expected | dict.fromkeys(numbers)
    gap, at = max((abs(found[at] - expected[at]) / max(1, abs(expected[at])), at) for at in numbers)
    print(f"the largest gap is {gap:.1e}, at {at}")
    assert gap <= tolerance, at
