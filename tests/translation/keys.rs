//! What caches know options and shaders by.

use dxspv::{Options, Shader};

#[test]
fn fingerprints_are_those_of_the_first_release() {
    let pins = include_str!("../stored/fingerprints-1.txt").lines().skip(1);
    let mut count = 0;
    for (pinned, file) in pins.map(|line| line.split_once(' ').unwrap()) {
        let file =
            if file == "options-1.json" { include_str!("../stored/options-1.json") } else { file };
        let fingerprint = u128::from_be_bytes(Options::from_json(file).unwrap().fingerprint());
        assert_eq!(format!("{fingerprint:032x}"), pinned, "{file}");
        count += 1;
    }
    assert_eq!(count, 49);
}

#[test]
fn a_later_setting_counts_only_where_it_is_set() {
    let fingerprint = |file: &str| Options::from_json(file).unwrap().fingerprint();
    assert_eq!(fingerprint(r#"{"max_lods": {}}"#), Options::new().fingerprint());
    assert_ne!(
        fingerprint(r#"{"max_lods": {"s0": 1}}"#),
        fingerprint(r#"{"max_lods": {"s0": 1.5}}"#)
    );
    let unset = r#"{"limits": {}, "with_features": ["shaderFloat64"], "driver": "unknown"}"#;
    assert_eq!(fingerprint(unset), Options::new().fingerprint());
    let off = r#"{"clip_planes": [], "point_sprites": false, "forced_sample_shading": false,
        "fog_source": {"from": "output"},
        "alpha_test": {"function": "always", "reference": 1}, "point_size_limits": {}}"#;
    assert_eq!(fingerprint(off), Options::new().fingerprint());
    let files = [
        "{}",
        r#"{"device": "radv"}"#,
        r#"{"driver": "radv"}"#,
        r#"{"target": "vulkan1.4"}"#,
        r#"{"with_features": ["shaderFloat16"]}"#,
        r#"{"limits": {"maxClipDistances": 8}}"#,
        r#"{"limits": {"maxClipDistances": 9}}"#,
        r#"{"limits": {"maxCullDistances": 8}}"#,
        r#"{"link_by_semantic": true}"#,
        r#"{"clip_planes": [[1, 0, 0, 0]]}"#,
        r#"{"clip_planes": [{"buffer": {"set": 1, "binding": 0, "offset": 0}}]}"#,
        r#"{"clip_planes": [{"buffer": {"set": 0, "binding": 1, "offset": 0}}]}"#,
        r#"{"point_size_value": 2}"#,
        r#"{"point_size_limits": {"min": 2}}"#,
        r#"{"point_size_limits": {"max": 2}}"#,
        r#"{"point_sprites": true}"#,
        r#"{"forced_sample_shading": true}"#,
        r#"{"max_tess_factor_value": 2}"#,
        r#"{"max_tess_factor_value": {"specialization": 2}}"#,
        r#"{"sample_positions": []}"#,
        r#"{"sample_positions": [[0, 1]]}"#,
        r#"{"output_swizzles": {"0": "xyz0"}}"#,
        r#"{"output_swizzles": {"0": "xyz1"}}"#,
        r#"{"alpha_test": {"function": "less", "reference": 1}}"#,
        r#"{"fog": {"mode": "exp", "color": [0, 0, 0]}}"#,
        r#"{"fog_source": {"from": "position_z"}}"#,
    ];
    assert_eq!(std::collections::BTreeSet::from(files.map(fingerprint)).len(), files.len());
}

#[test]
fn a_cache_key_follows_the_content_and_not_the_checksum() {
    let options = Options::new().with_ignore_checksum(true);
    let key = |listing: &str, options: &Options| {
        let mut dxbc = dxspv::assemble(listing).unwrap();
        dxbc[4..20].fill(0);
        Shader::decode(&dxbc, options).unwrap().cache_key(options)
    };
    let first = "vs_5_0\n dcl_output o0.x\n mov o0.x, l(1)";
    let keys = [
        key(first, &options),
        key(&first.replace("l(1)", "l(2)"), &options),
        key(&format!("// Output signature:\n// FOG 0 x 0 NONE float x\n{first}"), &options),
        key(
            &format!(
                "// Note: shader requires additional functionality:\n// Tiled resources\n{first}"
            ),
            &options,
        ),
        key(first, &options.clone().with_flip_y(true)),
    ];
    assert_eq!(std::collections::BTreeSet::from(keys).len(), keys.len());
    assert_eq!(keys[0], key(&format!("{first} // the same"), &options));
}
